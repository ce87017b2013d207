# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[2] <= -0.5240509621798992:
  var0 = 1.0
 else:
  var0 = 0.0
 if input[2] <= -0.5195432752370834:
  var1 = 1.0
 else:
  var1 = 0.0
 if input[3] <= 0.1954999752342701:
  var2 = 0.0
 else:
  var2 = 1.0
 if input[4] <= -0.13664718717336655:
  var3 = 0.0
 else:
  if input[3] <= 0.19754232093691826:
   var3 = 0.0
  else:
   var3 = 1.0
 if input[2] <= -0.5191731862723827:
  var4 = 1.0
 else:
  var4 = 0.0
 if input[1] <= -0.8155583441257477:
  if input[3] <= 0.21937895938754082:
   var5 = 0.0
  else:
   var5 = 1.0
 else:
  if input[1] <= 0.1272849515080452:
   if input[4] <= 0.5909650027751923:
    if input[3] <= 0.19455182924866676:
     var5 = 0.0
    else:
     var5 = 1.0
   else:
    if input[2] <= 0.13034790754318237:
     var5 = 0.23333333333333334
    else:
     var5 = 0.0
  else:
   if input[3] <= 0.1948166824877262:
    var5 = 0.0
   else:
    var5 = 1.0
 if input[2] <= -0.5210037901997566:
  var6 = 1.0
 else:
  var6 = 0.0
 if input[3] <= 0.21278763562440872:
  var7 = 0.0
 else:
  var7 = 1.0
 if input[4] <= 0.01915605366230011:
  if input[3] <= 0.19496958144009113:
   var8 = 0.0
  else:
   var8 = 1.0
 else:
  if input[4] <= 0.5289390683174133:
   var8 = 0.9215686274509803
  else:
   if input[2] <= -0.5247227698564529:
    var8 = 1.0
   else:
    var8 = 0.0
 if input[1] <= -0.8112076818943024:
  if input[4] <= 0.7158555090427399:
   if input[3] <= 0.34147025644779205:
    var9 = 0.041666666666666664
   else:
    var9 = 1.0
  else:
   if input[2] <= -0.48952020332217216:
    var9 = 1.0
   else:
    var9 = 0.0
 else:
  if input[2] <= -0.5223603248596191:
   var9 = 1.0
  else:
   var9 = 0.0
 if input[3] <= 0.2107529416680336:
  var10 = 0.0
 else:
  var10 = 1.0
 if input[1] <= -0.8243485689163208:
  if input[3] <= 0.23969083651900291:
   var11 = 0.0
  else:
   var11 = 1.0
 else:
  if input[2] <= -0.5223603248596191:
   var11 = 1.0
  else:
   var11 = 0.0
 if input[1] <= -0.8135672807693481:
  if input[4] <= 0.7394664585590363:
   if input[3] <= 0.20762143284082413:
    var12 = 0.0
   else:
    var12 = 1.0
  else:
   if input[2] <= -0.48952020332217216:
    var12 = 1.0
   else:
    var12 = 0.0
 else:
  if input[2] <= -0.5240509621798992:
   var12 = 1.0
  else:
   var12 = 0.0
 if input[1] <= -0.8152017295360565:
  if input[3] <= 0.2320501133799553:
   var13 = 0.0
  else:
   var13 = 1.0
 else:
  if input[2] <= -0.5240509621798992:
   var13 = 1.0
  else:
   var13 = 0.0
 if input[3] <= 0.21441302448511124:
  var14 = 0.0
 else:
  var14 = 1.0
 if input[3] <= 0.2107529416680336:
  var15 = 0.0
 else:
  var15 = 1.0
 if input[3] <= 0.21278763562440872:
  var16 = 0.0
 else:
  var16 = 1.0
 if input[4] <= 0.02131741028279066:
  if input[2] <= -0.5184440203011036:
   var17 = 1.0
  else:
   var17 = 0.0
 else:
  if input[3] <= 0.21278763562440872:
   var17 = 0.0
  else:
   var17 = 1.0
 if input[2] <= -0.5247227698564529:
  var18 = 1.0
 else:
  var18 = 0.0
 if input[3] <= 0.21278763562440872:
  var19 = 0.0
 else:
  var19 = 1.0
 if input[2] <= -0.5240509621798992:
  var20 = 1.0
 else:
  var20 = 0.0
 if input[2] <= -0.5195432752370834:
  var21 = 1.0
 else:
  var21 = 0.0
 if input[2] <= -0.5267114490270615:
  var22 = 1.0
 else:
  var22 = 0.0
 if input[1] <= -0.8241222202777863:
  if input[3] <= 0.22176207229495049:
   var23 = 0.0
  else:
   var23 = 1.0
 else:
  if input[3] <= 0.19455182924866676:
   var23 = 0.0
  else:
   var23 = 1.0
 if input[1] <= -0.8300110995769501:
  if input[2] <= -0.5195432752370834:
   var24 = 1.0
  else:
   var24 = 0.0
 else:
  if input[2] <= -0.5210037901997566:
   var24 = 1.0
  else:
   var24 = 0.0
 if input[3] <= 0.2107529416680336:
  var25 = 0.0
 else:
  var25 = 1.0
 if input[2] <= -0.5174825489521027:
  var26 = 1.0
 else:
  var26 = 0.0
 if input[3] <= 0.21441302448511124:
  var27 = 0.0
 else:
  var27 = 1.0
 if input[3] <= 0.1954999752342701:
  var28 = 0.0
 else:
  var28 = 1.0
 if input[1] <= -0.8300110995769501:
  if input[1] <= -0.996860533952713:
   var29 = 0.9818181818181818
  else:
   if input[2] <= -0.5247227698564529:
    var29 = 1.0
   else:
    var29 = 0.0
 else:
  if input[1] <= -0.3378879800438881:
   if input[2] <= -0.5302295982837677:
    var29 = 1.0
   else:
    var29 = 0.0
  else:
   if input[2] <= -0.5216239467263222:
    var29 = 1.0
   else:
    var29 = 0.0
 if input[1] <= -0.8241222202777863:
  if input[2] <= -0.5094961076974869:
   var30 = 1.0
  else:
   var30 = 0.0
 else:
  if input[3] <= 0.19310862571001053:
   var30 = 0.0
  else:
   var30 = 1.0
 if input[2] <= -0.5195432752370834:
  var31 = 1.0
 else:
  var31 = 0.0
 if input[1] <= -0.807574450969696:
  if input[3] <= 0.2385028824210167:
   var32 = 0.0
  else:
   var32 = 1.0
 else:
  if input[3] <= 0.19455182924866676:
   var32 = 0.0
  else:
   var32 = 1.0
 if input[3] <= 0.19754232093691826:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[2] <= -0.5195432752370834:
  var34 = 1.0
 else:
  var34 = 0.0
 if input[2] <= -0.5195432752370834:
  var35 = 1.0
 else:
  var35 = 0.0
 if input[3] <= 0.2107529416680336:
  var36 = 0.0
 else:
  var36 = 1.0
 if input[2] <= -0.5243526808917522:
  var37 = 1.0
 else:
  var37 = 0.0
 if input[2] <= -0.5195432752370834:
  var38 = 1.0
 else:
  var38 = 0.0
 if input[2] <= -0.5195432752370834:
  var39 = 1.0
 else:
  var39 = 0.0
 if input[4] <= -0.13543476164340973:
  var40 = 0.017857142857142856
 else:
  if input[3] <= 0.19658652320504189:
   var40 = 0.0
  else:
   var40 = 1.0
 if input[1] <= -0.8112076818943024:
  if input[3] <= 0.2320501133799553:
   var41 = 0.0
  else:
   var41 = 1.0
 else:
  if input[2] <= -0.5240509621798992:
   var41 = 1.0
  else:
   var41 = 0.0
 if input[2] <= -0.5195432752370834:
  var42 = 1.0
 else:
  var42 = 0.0
 if input[2] <= -0.5195432752370834:
  var43 = 1.0
 else:
  var43 = 0.0
 if input[1] <= -0.8135672807693481:
  if input[2] <= -0.5247227698564529:
   var44 = 1.0
  else:
   var44 = 0.0
 else:
  if input[4] <= 0.5941454172134399:
   if input[2] <= -0.5246825888752937:
    var44 = 1.0
   else:
    var44 = 0.0
  else:
   if input[1] <= -0.7701177299022675:
    var44 = 0.12244897959183673
   else:
    var44 = 0.0
 if input[2] <= -0.5191731862723827:
  var45 = 1.0
 else:
  var45 = 0.0
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[3] <= 0.2107529416680336:
  var47 = 0.0
 else:
  var47 = 1.0
 if input[4] <= 0.02962646819651127:
  if input[3] <= 0.19447288289666176:
   var48 = 0.0
  else:
   var48 = 1.0
 else:
  if input[3] <= 0.2107529416680336:
   var48 = 0.0
  else:
   var48 = 1.0
 if input[3] <= 0.19754232093691826:
  var49 = 0.0
 else:
  var49 = 1.0
 if input[2] <= -0.5244210511445999:
  var50 = 1.0
 else:
  var50 = 0.0
 if input[3] <= 0.19754232093691826:
  var51 = 0.0
 else:
  var51 = 1.0
 if input[2] <= -0.5191731862723827:
  var52 = 1.0
 else:
  var52 = 0.0
 if input[2] <= -0.5191731862723827:
  var53 = 1.0
 else:
  var53 = 0.0
 if input[2] <= -0.5240509621798992:
  var54 = 1.0
 else:
  var54 = 0.0
 if input[2] <= -0.5195432752370834:
  var55 = 1.0
 else:
  var55 = 0.0
 if input[1] <= -0.8109225630760193:
  if input[3] <= 0.2320501133799553:
   var56 = 0.0
  else:
   var56 = 1.0
 else:
  if input[4] <= 0.5995129942893982:
   if input[3] <= 0.18925536423921585:
    var56 = 0.0
   else:
    var56 = 1.0
  else:
   if input[3] <= -0.07015760987997055:
    var56 = 0.0
   else:
    var56 = 0.03571428571428571
 if input[3] <= 0.2107529416680336:
  var57 = 0.0
 else:
  var57 = 1.0
 if input[2] <= -0.5195432752370834:
  var58 = 1.0
 else:
  var58 = 0.0
 if input[4] <= -0.13664718717336655:
  var59 = 0.0
 else:
  if input[1] <= -0.8112076818943024:
   if input[0] <= -0.044039223343133926:
    if input[2] <= -0.998195469379425:
     var59 = 1.0
    else:
     var59 = 0.4838709677419355
   else:
    if input[1] <= -0.9545481503009796:
     if input[2] <= -1.1243453621864319:
      var59 = 1.0
     else:
      var59 = 0.7666666666666667
    else:
     if input[3] <= 0.287008423358202:
      var59 = 0.0
     else:
      var59 = 1.0
  else:
   if input[3] <= 0.19310862571001053:
    var59 = 0.0
   else:
    var59 = 1.0
 if input[4] <= 0.012150959577411413:
  if input[3] <= 0.19370760396122932:
   var60 = 0.0
  else:
   var60 = 1.0
 else:
  if input[2] <= -0.5195432752370834:
   var60 = 1.0
  else:
   var60 = 0.0
 if input[4] <= -0.13667692989110947:
  var61 = 0.0
 else:
  if input[2] <= -0.5191731862723827:
   var61 = 1.0
  else:
   var61 = 0.0
 if input[3] <= 0.21278763562440872:
  var62 = 0.0
 else:
  var62 = 1.0
 if input[2] <= -0.5195432752370834:
  var63 = 1.0
 else:
  var63 = 0.0
 if input[2] <= -0.5195432752370834:
  var64 = 1.0
 else:
  var64 = 0.0
 if input[3] <= 0.21441302448511124:
  var65 = 0.0
 else:
  var65 = 1.0
 if input[3] <= 0.19754232093691826:
  var66 = 0.0
 else:
  var66 = 1.0
 if input[2] <= -0.5243526808917522:
  var67 = 1.0
 else:
  var67 = 0.0
 if input[2] <= -0.5244210511445999:
  var68 = 1.0
 else:
  var68 = 0.0
 if input[1] <= -0.8230401277542114:
  if input[2] <= -0.5109067149460316:
   var69 = 1.0
  else:
   var69 = 0.0
 else:
  if input[4] <= 0.5878280997276306:
   if input[2] <= -0.5246711187064648:
    var69 = 1.0
   else:
    var69 = 0.0
  else:
   if input[3] <= -0.01967784110456705:
    var69 = 0.0
   else:
    var69 = 0.5
 if input[3] <= 0.21278763562440872:
  var70 = 0.0
 else:
  var70 = 1.0
 if input[3] <= 0.21441302448511124:
  var71 = 0.0
 else:
  var71 = 1.0
 if input[4] <= -0.13021767139434814:
  if input[4] <= -0.1430496647953987:
   var72 = 0.0
  else:
   var72 = 0.08823529411764706
 else:
  if input[3] <= 0.19957701489329338:
   var72 = 0.0
  else:
   var72 = 1.0
 if input[4] <= -0.138933964073658:
  var73 = 0.0
 else:
  if input[4] <= 0.01747709419578314:
   if input[2] <= -0.5246711187064648:
    var73 = 1.0
   else:
    var73 = 0.0
  else:
   if input[4] <= 0.5207269191741943:
    var73 = 0.85
   else:
    if input[4] <= 0.8719458281993866:
     if input[2] <= -0.5197990946471691:
      var73 = 1.0
     else:
      var73 = 0.0
    else:
     var73 = 0.3877551020408163
 if input[1] <= -0.8080308735370636:
  if input[3] <= 0.2320501133799553:
   var74 = 0.0
  else:
   var74 = 1.0
 else:
  if input[3] <= 0.19310862571001053:
   var74 = 0.0
  else:
   var74 = 1.0
 if input[2] <= -0.5191731862723827:
  var75 = 1.0
 else:
  var75 = 0.0
 if input[4] <= -0.138933964073658:
  var76 = 0.0
 else:
  if input[1] <= -0.8263059258460999:
   if input[4] <= 0.7631399631500244:
    if input[2] <= -0.5094961076974869:
     var76 = 1.0
    else:
     var76 = 0.0
   else:
    if input[1] <= -0.9546284377574921:
     if input[1] <= -0.9964867532253265:
      var76 = 0.975609756097561
     else:
      var76 = 0.7090909090909091
    else:
     if input[2] <= -0.007358904607826844:
      var76 = 0.9166666666666666
     else:
      var76 = 0.0
  else:
   if input[3] <= 0.18925536423921585:
    var76 = 0.0
   else:
    var76 = 1.0
 if input[2] <= -0.5247227698564529:
  var77 = 1.0
 else:
  var77 = 0.0
 if input[3] <= 0.2012024037539959:
  var78 = 0.0
 else:
  var78 = 1.0
 if input[2] <= -0.5191731862723827:
  var79 = 1.0
 else:
  var79 = 0.0
 if input[2] <= -0.5244210511445999:
  var80 = 1.0
 else:
  var80 = 0.0
 if input[3] <= 0.19754232093691826:
  var81 = 0.0
 else:
  var81 = 1.0
 if input[1] <= -0.812482476234436:
  if input[2] <= -0.5281392484903336:
   var82 = 1.0
  else:
   var82 = 0.0
 else:
  if input[2] <= -0.5210037901997566:
   var82 = 1.0
  else:
   var82 = 0.0
 if input[2] <= -0.5161260142922401:
  var83 = 1.0
 else:
  var83 = 0.0
 if input[2] <= -0.5195432752370834:
  var84 = 1.0
 else:
  var84 = 0.0
 if input[2] <= -0.5244210511445999:
  var85 = 1.0
 else:
  var85 = 0.0
 if input[2] <= -0.5195432752370834:
  var86 = 1.0
 else:
  var86 = 0.0
 if input[2] <= -0.5244210511445999:
  var87 = 1.0
 else:
  var87 = 0.0
 if input[2] <= -0.5195432752370834:
  var88 = 1.0
 else:
  var88 = 0.0
 if input[3] <= 0.1954999752342701:
  var89 = 0.0
 else:
  var89 = 1.0
 if input[3] <= 0.2107529416680336:
  var90 = 0.0
 else:
  var90 = 1.0
 if input[3] <= 0.21278763562440872:
  var91 = 0.0
 else:
  var91 = 1.0
 if input[3] <= 0.19754232093691826:
  var92 = 0.0
 else:
  var92 = 1.0
 if input[2] <= -0.5240509621798992:
  var93 = 1.0
 else:
  var93 = 0.0
 if input[3] <= 0.2107529416680336:
  var94 = 0.0
 else:
  var94 = 1.0
 if input[4] <= -0.13688109815120697:
  var95 = 0.025
 else:
  if input[1] <= -0.8112076818943024:
   if input[2] <= -0.5195432752370834:
    var95 = 1.0
   else:
    var95 = 0.0
  else:
   if input[3] <= 0.19455182924866676:
    var95 = 0.0
   else:
    var95 = 1.0
 if input[2] <= -0.5244210511445999:
  var96 = 1.0
 else:
  var96 = 0.0
 if input[4] <= -0.138933964073658:
  var97 = 0.0
 else:
  if input[2] <= -0.5174825489521027:
   var97 = 1.0
  else:
   var97 = 0.0
 if input[2] <= -0.5195432752370834:
  var98 = 1.0
 else:
  var98 = 0.0
 if input[3] <= 0.2107529416680336:
  var99 = 0.0
 else:
  var99 = 1.0
 if input[3] <= 0.2107529416680336:
  var100 = 0.0
 else:
  var100 = 1.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

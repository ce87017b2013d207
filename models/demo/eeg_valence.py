# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[20] <= -0.17245882004499435:
  var0 = 0.0
 else:
  var0 = 1.0
 if input[5] <= -0.3589242324233055:
  var1 = 0.0
 else:
  var1 = 1.0
 if input[4] <= 0.28524569794535637:
  var2 = 1.0
 else:
  var2 = 0.0
 if input[23] <= 0.11181505396962166:
  var3 = 1.0
 else:
  var3 = 0.0
 if input[8] <= -0.35800139605998993:
  var4 = 0.0
 else:
  var4 = 1.0
 if input[4] <= 0.2838759198784828:
  var5 = 1.0
 else:
  var5 = 0.0
 if input[11] <= -0.33224551379680634:
  var6 = 0.0
 else:
  var6 = 1.0
 if input[1] <= -0.3378966823220253:
  var7 = 0.0
 else:
  var7 = 1.0
 if input[20] <= -0.17450451850891113:
  var8 = 0.0
 else:
  var8 = 1.0
 if input[8] <= -0.3361758589744568:
  var9 = 0.0
 else:
  var9 = 1.0
 if input[24] <= -0.2066037282347679:
  var10 = 0.0
 else:
  var10 = 1.0
 if input[14] <= 0.44607843458652496:
  if input[24] <= -0.21972401440143585:
   var11 = 0.0
  else:
   var11 = 1.0
 else:
  if input[27] <= -0.4035850018262863:
   var11 = 0.0
  else:
   var11 = 0.10526315789473684
 if input[11] <= -0.33224551379680634:
  var12 = 0.0
 else:
  var12 = 1.0
 if input[24] <= -0.20459914207458496:
  var13 = 0.0
 else:
  var13 = 1.0
 if input[11] <= -0.3378985673189163:
  var14 = 0.0
 else:
  var14 = 1.0
 if input[11] <= -0.3177458569407463:
  var15 = 0.0
 else:
  var15 = 1.0
 if input[1] <= -0.33997220546007156:
  var16 = 0.0
 else:
  var16 = 1.0
 if input[24] <= -0.2066037282347679:
  var17 = 0.0
 else:
  var17 = 1.0
 if input[8] <= -0.3156503960490227:
  var18 = 0.0
 else:
  var18 = 1.0
 if input[4] <= 0.28478459641337395:
  var19 = 1.0
 else:
  var19 = 0.0
 if input[8] <= -0.3361758589744568:
  var20 = 0.0
 else:
  var20 = 1.0
 if input[18] <= 0.3690766394138336:
  if input[24] <= -0.06332481279969215:
   var21 = 0.6666666666666666
  else:
   var21 = 1.0
 else:
  if input[34] <= 0.1710720956325531:
   var21 = 0.0
  else:
   if input[3] <= 0.7812945544719696:
    var21 = 0.8823529411764706
   else:
    var21 = 1.0
 if input[4] <= 0.28478459641337395:
  var22 = 1.0
 else:
  var22 = 0.0
 if input[20] <= -0.17450451850891113:
  var23 = 0.0
 else:
  var23 = 1.0
 if input[23] <= 0.10909697040915489:
  var24 = 1.0
 else:
  var24 = 0.0
 if input[11] <= -0.3177458569407463:
  var25 = 0.0
 else:
  var25 = 1.0
 if input[24] <= -0.1714724451303482:
  var26 = 0.0
 else:
  var26 = 1.0
 if input[8] <= -0.30822572857141495:
  var27 = 0.0
 else:
  var27 = 1.0
 if input[4] <= 0.28478459641337395:
  var28 = 1.0
 else:
  var28 = 0.0
 if input[4] <= 0.28417285345494747:
  var29 = 1.0
 else:
  var29 = 0.0
 if input[11] <= -0.3177458569407463:
  var30 = 0.0
 else:
  var30 = 1.0
 if input[20] <= -0.17245882004499435:
  var31 = 0.0
 else:
  var31 = 1.0
 if input[8] <= -0.3361758589744568:
  var32 = 0.0
 else:
  var32 = 1.0
 if input[24] <= -0.191889189183712:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[8] <= -0.32342245429754257:
  var34 = 0.0
 else:
  var34 = 1.0
 if input[23] <= 0.11181505396962166:
  var35 = 1.0
 else:
  var35 = 0.0
 if input[20] <= -0.17450451850891113:
  var36 = 0.0
 else:
  var36 = 1.0
 if input[23] <= 0.10909697040915489:
  var37 = 1.0
 else:
  var37 = 0.0
 if input[24] <= -0.2066037282347679:
  var38 = 0.0
 else:
  var38 = 1.0
 if input[23] <= 0.11190227046608925:
  var39 = 1.0
 else:
  var39 = 0.0
 if input[20] <= -0.1793081909418106:
  var40 = 0.0
 else:
  var40 = 1.0
 if input[24] <= -0.2066037282347679:
  var41 = 0.0
 else:
  var41 = 1.0
 if input[5] <= -0.3594547435641289:
  var42 = 0.0
 else:
  var42 = 1.0
 if input[1] <= -0.3311295062303543:
  var43 = 0.0
 else:
  var43 = 1.0
 if input[30] <= -0.16415585577487946:
  if input[1] <= -0.5873157680034637:
   var44 = 0.0
  else:
   var44 = 0.10526315789473684
 else:
  var44 = 1.0
 if input[16] <= 0.11048990115523338:
  if input[30] <= -0.17997809499502182:
   var45 = 0.0
  else:
   var45 = 1.0
 else:
  if input[37] <= 0.03519730642437935:
   var45 = 0.6086956521739131
  else:
   var45 = 0.0
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[23] <= 0.1090097539126873:
  var47 = 1.0
 else:
  var47 = 0.0
 if input[23] <= 0.10909697040915489:
  var48 = 1.0
 else:
  var48 = 0.0
 if input[23] <= 0.10909697040915489:
  var49 = 1.0
 else:
  var49 = 0.0
 if input[5] <= -0.33513570576906204:
  var50 = 0.0
 else:
  var50 = 1.0
 if input[5] <= -0.3589242324233055:
  var51 = 0.0
 else:
  var51 = 1.0
 if input[5] <= -0.3589242324233055:
  var52 = 0.0
 else:
  var52 = 1.0
 if input[11] <= -0.3267870619893074:
  var53 = 0.0
 else:
  var53 = 1.0
 if input[23] <= 0.10909697040915489:
  var54 = 1.0
 else:
  var54 = 0.0
 if input[20] <= -0.1793081909418106:
  var55 = 0.0
 else:
  var55 = 1.0
 if input[23] <= 0.10909697040915489:
  var56 = 1.0
 else:
  var56 = 0.0
 if input[23] <= 0.10909697040915489:
  var57 = 1.0
 else:
  var57 = 0.0
 if input[5] <= -0.33631304651498795:
  var58 = 0.0
 else:
  var58 = 1.0
 if input[11] <= -0.3378985673189163:
  var59 = 0.0
 else:
  var59 = 1.0
 if input[24] <= -0.191889189183712:
  var60 = 0.0
 else:
  var60 = 1.0
 if input[34] <= -0.076647087931633:
  if input[8] <= -0.28298816084861755:
   var61 = 0.0
  else:
   var61 = 1.0
 else:
  if input[37] <= 0.5850731730461121:
   var61 = 1.0
  else:
   var61 = 0.0
 if input[30] <= -0.15932825952768326:
  if input[21] <= -1.083760142326355:
   var62 = 0.041666666666666664
  else:
   var62 = 0.0
 else:
  var62 = 1.0
 if input[27] <= -0.17444568127393723:
  var63 = 0.0
 else:
  if input[24] <= -0.07792418450117111:
   var63 = 0.9523809523809523
  else:
   var63 = 1.0
 if input[30] <= -0.14174821227788925:
  if input[24] <= -0.2929003834724426:
   var64 = 0.0
  else:
   var64 = 0.09523809523809523
 else:
  var64 = 1.0
 if input[4] <= 0.28478459641337395:
  var65 = 1.0
 else:
  var65 = 0.0
 if input[27] <= -0.16008442640304565:
  var66 = 0.0
 else:
  if input[20] <= -0.06870086118578911:
   var66 = 0.9629629629629629
  else:
   var66 = 1.0
 if input[24] <= -0.21931368112564087:
  var67 = 0.0
 else:
  var67 = 1.0
 if input[11] <= -0.31094595789909363:
  var68 = 0.0
 else:
  var68 = 1.0
 if input[11] <= -0.3200251907110214:
  var69 = 0.0
 else:
  var69 = 1.0
 if input[5] <= -0.3589242324233055:
  var70 = 0.0
 else:
  var70 = 1.0
 if input[11] <= -0.33224551379680634:
  var71 = 0.0
 else:
  var71 = 1.0
 if input[5] <= -0.33680031448602676:
  var72 = 0.0
 else:
  var72 = 1.0
 if input[11] <= -0.33224551379680634:
  var73 = 0.0
 else:
  var73 = 1.0
 if input[30] <= -0.1776345819234848:
  var74 = 0.0
 else:
  if input[8] <= -0.13334479182958603:
   var74 = 0.8571428571428571
  else:
   var74 = 1.0
 if input[34] <= -0.06439663842320442:
  if input[5] <= -0.2966255899518728:
   var75 = 0.0
  else:
   var75 = 1.0
 else:
  if input[11] <= -0.5024238079786301:
   var75 = 0.0
  else:
   var75 = 1.0
 if input[11] <= -0.3233989104628563:
  var76 = 0.0
 else:
  var76 = 1.0
 if input[11] <= -0.3109839856624603:
  var77 = 0.0
 else:
  var77 = 1.0
 if input[11] <= -0.3109839856624603:
  var78 = 0.0
 else:
  var78 = 1.0
 if input[8] <= -0.3513725847005844:
  var79 = 0.0
 else:
  var79 = 1.0
 if input[4] <= 0.28478459641337395:
  var80 = 1.0
 else:
  var80 = 0.0
 if input[23] <= 0.11190227046608925:
  var81 = 1.0
 else:
  var81 = 0.0
 if input[5] <= -0.33631304651498795:
  var82 = 0.0
 else:
  var82 = 1.0
 if input[24] <= -0.20459914207458496:
  var83 = 0.0
 else:
  var83 = 1.0
 if input[4] <= 0.28478459641337395:
  var84 = 1.0
 else:
  var84 = 0.0
 if input[4] <= 0.28478459641337395:
  var85 = 1.0
 else:
  var85 = 0.0
 if input[6] <= 0.16894081234931946:
  if input[27] <= -0.16008442640304565:
   var86 = 0.0
  else:
   var86 = 1.0
 else:
  if input[11] <= -0.22558756731450558:
   var86 = 0.0
  else:
   var86 = 1.0
 if input[37] <= 0.2440832108259201:
  if input[24] <= -0.18526315689086914:
   var87 = 0.0
  else:
   var87 = 1.0
 else:
  if input[1] <= -0.2969514690339565:
   var87 = 0.0
  else:
   var87 = 1.0
 if input[5] <= -0.33680031448602676:
  var88 = 0.0
 else:
  var88 = 1.0
 if input[4] <= 0.2834148183465004:
  var89 = 1.0
 else:
  var89 = 0.0
 if input[4] <= 0.28478459641337395:
  var90 = 1.0
 else:
  var90 = 0.0
 if input[18] <= 0.4985133558511734:
  if input[11] <= -0.3177458569407463:
   var91 = 0.0
  else:
   var91 = 1.0
 else:
  var91 = 0.0
 if input[11] <= -0.33224551379680634:
  var92 = 0.0
 else:
  var92 = 1.0
 if input[4] <= 0.28417285345494747:
  var93 = 1.0
 else:
  var93 = 0.0
 if input[5] <= -0.3589242324233055:
  var94 = 0.0
 else:
  var94 = 1.0
 if input[24] <= -0.2066037282347679:
  var95 = 0.0
 else:
  var95 = 1.0
 if input[11] <= -0.34553568065166473:
  var96 = 0.0
 else:
  var96 = 1.0
 if input[20] <= -0.1793081909418106:
  var97 = 0.0
 else:
  var97 = 1.0
 if input[14] <= 0.43936680257320404:
  if input[4] <= 0.29613839648664:
   var98 = 1.0
  else:
   var98 = 0.0
 else:
  if input[15] <= -0.2266443446278572:
   var98 = 0.0
  else:
   var98 = 0.041666666666666664
 if input[1] <= -0.33997220546007156:
  var99 = 0.0
 else:
  var99 = 1.0
 if input[37] <= 0.22654122859239578:
  if input[31] <= 0.5448877811431885:
   if input[15] <= -0.41302576661109924:
    var100 = 0.0
   else:
    var100 = 1.0
  else:
   if input[11] <= -0.23838324379175901:
    var100 = 0.0
   else:
    var100 = 1.0
 else:
  if input[24] <= -0.2306791916489601:
   var100 = 0.0
  else:
   var100 = 1.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

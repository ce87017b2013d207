# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[1] <= -0.3378879800438881:
  var0 = 0.0
 else:
  var0 = 1.0
 if input[2] <= 0.35629895329475403:
  if input[1] <= -0.3378879800438881:
   var1 = 0.0
  else:
   var1 = 1.0
 else:
  if input[0] <= -0.05120510794222355:
   var1 = 0.0
  else:
   if input[3] <= -0.16493822634220123:
    var1 = 0.19230769230769232
   else:
    var1 = 0.32
 if input[1] <= -0.3376365229487419:
  var2 = 0.0
 else:
  var2 = 1.0
 if input[4] <= 0.28455299139022827:
  var3 = 1.0
 else:
  var3 = 0.0
 if input[4] <= 0.28337316773831844:
  var4 = 1.0
 else:
  var4 = 0.0
 if input[1] <= -0.3376365229487419:
  var5 = 0.0
 else:
  var5 = 1.0
 if input[1] <= -0.3399547412991524:
  var6 = 0.0
 else:
  var6 = 1.0
 if input[1] <= -0.3378879800438881:
  var7 = 0.0
 else:
  var7 = 1.0
 if input[4] <= 0.29321038722991943:
  var8 = 1.0
 else:
  var8 = 0.0
 if input[1] <= -0.3306642323732376:
  var9 = 0.0
 else:
  var9 = 1.0
 if input[0] <= -0.0549056101590395:
  if input[1] <= -0.361950047314167:
   var10 = 0.0
  else:
   var10 = 1.0
 else:
  if input[4] <= 0.28455299139022827:
   var10 = 1.0
  else:
   var10 = 0.0
 if input[1] <= -0.3346913084387779:
  var11 = 0.0
 else:
  var11 = 1.0
 if input[1] <= -0.3378879800438881:
  var12 = 0.0
 else:
  var12 = 1.0
 if input[1] <= -0.3376365229487419:
  var13 = 0.0
 else:
  var13 = 1.0
 if input[1] <= -0.3346913084387779:
  var14 = 0.0
 else:
  var14 = 1.0
 if input[2] <= 0.13870692253112793:
  if input[1] <= -0.41620389372110367:
   var15 = 0.0
  else:
   var15 = 1.0
 else:
  if input[4] <= 0.27988643664866686:
   var15 = 1.0
  else:
   var15 = 0.0
 if input[1] <= -0.3399547412991524:
  var16 = 0.0
 else:
  var16 = 1.0
 if input[4] <= 0.28455299139022827:
  var17 = 1.0
 else:
  var17 = 0.0
 if input[1] <= -0.3378879800438881:
  var18 = 0.0
 else:
  var18 = 1.0
 if input[4] <= 0.28455299139022827:
  var19 = 1.0
 else:
  var19 = 0.0
 if input[4] <= 0.28499823808670044:
  var20 = 1.0
 else:
  var20 = 0.0
 if input[1] <= -0.3378879800438881:
  var21 = 0.0
 else:
  var21 = 1.0
 if input[0] <= -0.0549056101590395:
  if input[4] <= 0.3037354703992605:
   var22 = 1.0
  else:
   var22 = 0.0
 else:
  if input[4] <= 0.28455299139022827:
   var22 = 1.0
  else:
   var22 = 0.0
 if input[1] <= -0.3376365229487419:
  var23 = 0.0
 else:
  var23 = 1.0
 if input[1] <= -0.3376365229487419:
  var24 = 0.0
 else:
  var24 = 1.0
 if input[4] <= 0.28352282010018826:
  var25 = 1.0
 else:
  var25 = 0.0
 if input[4] <= 0.278344064950943:
  var26 = 1.0
 else:
  var26 = 0.0
 if input[1] <= -0.3414080813527107:
  var27 = 0.0
 else:
  var27 = 1.0
 if input[0] <= -0.043265677988529205:
  if input[0] <= -0.07682399079203606:
   if input[2] <= -1.2678194642066956:
    var28 = 0.4166666666666667
   else:
    if input[1] <= -0.7662616670131683:
     var28 = 0.0
    else:
     var28 = 0.1
  else:
   if input[4] <= 0.30023730359971523:
    var28 = 1.0
   else:
    var28 = 0.0
 else:
  if input[1] <= -0.3378879800438881:
   var28 = 0.0
  else:
   var28 = 1.0
 if input[1] <= -0.3378879800438881:
  var29 = 0.0
 else:
  var29 = 1.0
 if input[1] <= -0.3376365229487419:
  var30 = 0.0
 else:
  var30 = 1.0
 if input[0] <= -0.055001115426421165:
  if input[2] <= 0.21672827005386353:
   if input[2] <= -1.3673698902130127:
    var31 = 0.5862068965517241
   else:
    if input[3] <= 0.8440934419631958:
     if input[1] <= -0.42355871200561523:
      var31 = 0.0
     else:
      var31 = 1.0
    else:
     var31 = 0.05555555555555555
  else:
   if input[3] <= -0.14413514733314514:
    var31 = 0.2413793103448276
   else:
    var31 = 0.0
 else:
  if input[4] <= 0.2829279210418463:
   var31 = 1.0
  else:
   var31 = 0.0
 if input[1] <= -0.3376365229487419:
  var32 = 0.0
 else:
  var32 = 1.0
 if input[1] <= -0.3376365229487419:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[4] <= 0.29541811905801296:
  var34 = 1.0
 else:
  var34 = 0.0
 if input[2] <= 0.3071138858795166:
  if input[1] <= -0.3414080813527107:
   var35 = 0.0
  else:
   var35 = 1.0
 else:
  if input[0] <= -0.06664236262440681:
   var35 = 0.0
  else:
   if input[1] <= -0.2775481641292572:
    var35 = 0.0
   else:
    var35 = 1.0
 if input[0] <= -0.055001115426421165:
  if input[3] <= 0.5176779627799988:
   if input[1] <= -0.6103770732879639:
    var36 = 0.0
   else:
    var36 = 0.7619047619047619
  else:
   if input[1] <= -0.4262109100818634:
    var36 = 0.0
   else:
    var36 = 1.0
 else:
  if input[1] <= -0.3378879800438881:
   var36 = 0.0
  else:
   var36 = 1.0
 if input[0] <= -0.0549056101590395:
  if input[2] <= 0.21672827005386353:
   if input[4] <= 0.30642211996018887:
    var37 = 1.0
   else:
    var37 = 0.0
  else:
   if input[2] <= 0.3724381923675537:
    var37 = 0.0
   else:
    var37 = 0.07142857142857142
 else:
  if input[2] <= 0.13130807876586914:
   if input[1] <= -0.43553566187620163:
    var37 = 0.0
   else:
    var37 = 1.0
  else:
   if input[4] <= 0.28227354772388935:
    var37 = 1.0
   else:
    var37 = 0.0
 if input[1] <= -0.3378879800438881:
  var38 = 0.0
 else:
  var38 = 1.0
 if input[2] <= 0.1360630914568901:
  if input[3] <= 0.04735836386680603:
   if input[1] <= -0.38201846182346344:
    var39 = 0.0
   else:
    var39 = 1.0
  else:
   if input[2] <= -1.048524022102356:
    if input[0] <= -0.011080310679972172:
     if input[2] <= -1.163740634918213:
      if input[4] <= 0.29313225112855434:
       var39 = 1.0
      else:
       var39 = 0.0
     else:
      if input[4] <= 0.2843911908566952:
       var39 = 1.0
      else:
       var39 = 0.0
    else:
     if input[4] <= 0.28499823808670044:
      var39 = 1.0
     else:
      var39 = 0.0
   else:
    if input[0] <= -0.014121619053184986:
     if input[2] <= -1.0139643549919128:
      var39 = 0.0625
     else:
      var39 = 0.36363636363636365
    else:
     var39 = 0.04878048780487805
 else:
  if input[0] <= -0.04910004325211048:
   if input[4] <= 0.5892148017883301:
    var39 = 0.42105263157894735
   else:
    var39 = 0.0
  else:
   if input[1] <= -0.2754814028739929:
    var39 = 0.0
   else:
    var39 = 1.0
 if input[4] <= 0.28455299139022827:
  var40 = 1.0
 else:
  var40 = 0.0
 if input[4] <= 0.28455299139022827:
  var41 = 1.0
 else:
  var41 = 0.0
 if input[1] <= -0.3322473019361496:
  var42 = 0.0
 else:
  var42 = 1.0
 if input[4] <= 0.28455299139022827:
  var43 = 1.0
 else:
  var43 = 0.0
 if input[4] <= 0.28352282010018826:
  var44 = 1.0
 else:
  var44 = 0.0
 if input[3] <= 0.03552591986954212:
  if input[4] <= 0.2785294773057103:
   var45 = 1.0
  else:
   var45 = 0.0
 else:
  if input[2] <= -0.9950015246868134:
   if input[1] <= -0.43436773866415024:
    var45 = 0.0
   else:
    var45 = 1.0
  else:
   if input[1] <= -0.8108120262622833:
    var45 = 0.0
   else:
    var45 = 0.6521739130434783
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[0] <= -0.0552299078553915:
  if input[2] <= 0.31653378903865814:
   if input[4] <= 0.29753453843295574:
    var47 = 1.0
   else:
    var47 = 0.0
  else:
   if input[2] <= 0.35709016025066376:
    var47 = 0.05555555555555555
   else:
    var47 = 0.0
 else:
  if input[1] <= -0.3322473019361496:
   var47 = 0.0
  else:
   var47 = 1.0
 if input[4] <= 0.29321038722991943:
  var48 = 1.0
 else:
  var48 = 0.0
 if input[0] <= -0.0726884976029396:
  if input[4] <= 0.5611793696880341:
   var49 = 0.8421052631578947
  else:
   var49 = 0.0
 else:
  if input[1] <= -0.3378879800438881:
   var49 = 0.0
  else:
   var49 = 1.0
 if input[4] <= 0.28348072804510593:
  var50 = 1.0
 else:
  var50 = 0.0
 if input[0] <= -0.02432167250663042:
  if input[4] <= 0.2958631869405508:
   var51 = 1.0
  else:
   var51 = 0.0
 else:
  if input[1] <= -0.3256716653704643:
   var51 = 0.0
  else:
   var51 = 1.0
 if input[4] <= 0.28348072804510593:
  var52 = 1.0
 else:
  var52 = 0.0
 if input[2] <= 0.14080318808555603:
  if input[1] <= -0.4102056249976158:
   var53 = 0.0
  else:
   var53 = 1.0
 else:
  if input[4] <= 0.2785294773057103:
   var53 = 1.0
  else:
   var53 = 0.0
 if input[4] <= 0.28455299139022827:
  var54 = 1.0
 else:
  var54 = 0.0
 if input[0] <= -0.055278480052948:
  if input[0] <= -0.07266481220722198:
   if input[0] <= -0.08720666170120239:
    if input[4] <= 0.6789310276508331:
     var55 = 0.5714285714285714
    else:
     var55 = 0.0
   else:
    if input[2] <= 0.09496967773884535:
     if input[4] <= 0.6656973659992218:
      var55 = 0.2608695652173913
     else:
      var55 = 0.0
    else:
     var55 = 0.03225806451612903
  else:
   if input[4] <= 0.31121728383004665:
    var55 = 1.0
   else:
    var55 = 0.0
 else:
  if input[2] <= -1.3821889758110046:
   if input[1] <= -0.40232563111931086:
    var55 = 0.0
   else:
    var55 = 1.0
  else:
   if input[1] <= -0.3378879800438881:
    var55 = 0.0
   else:
    var55 = 1.0
 if input[1] <= -0.3376365229487419:
  var56 = 0.0
 else:
  var56 = 1.0
 if input[1] <= -0.3378879800438881:
  var57 = 0.0
 else:
  var57 = 1.0
 if input[1] <= -0.3376365229487419:
  var58 = 0.0
 else:
  var58 = 1.0
 if input[4] <= 0.28455299139022827:
  var59 = 1.0
 else:
  var59 = 0.0
 if input[4] <= 0.2829279210418463:
  var60 = 1.0
 else:
  var60 = 0.0
 if input[4] <= 0.28499823808670044:
  var61 = 1.0
 else:
  var61 = 0.0
 if input[1] <= -0.3367580696940422:
  var62 = 0.0
 else:
  var62 = 1.0
 if input[0] <= -0.053158437833189964:
  if input[2] <= 0.21672827005386353:
   if input[3] <= 0.186071639880538:
    if input[1] <= -0.3552927514538169:
     var63 = 0.0
    else:
     var63 = 1.0
   else:
    if input[4] <= 0.30503901839256287:
     var63 = 1.0
    else:
     var63 = 0.0
  else:
   if input[3] <= -0.058183858171105385:
    var63 = 0.0
   else:
    var63 = 0.041666666666666664
 else:
  if input[4] <= 0.28348072804510593:
   var63 = 1.0
  else:
   var63 = 0.0
 if input[0] <= -0.027163656428456306:
  if input[4] <= 0.2958631869405508:
   var64 = 1.0
  else:
   var64 = 0.0
 else:
  if input[4] <= 0.28455299139022827:
   var64 = 1.0
  else:
   var64 = 0.0
 if input[4] <= 0.28352282010018826:
  var65 = 1.0
 else:
  var65 = 0.0
 if input[1] <= -0.3397032842040062:
  var66 = 0.0
 else:
  var66 = 1.0
 if input[0] <= -0.05572620779275894:
  if input[1] <= -0.36360135674476624:
   var67 = 0.0
  else:
   var67 = 1.0
 else:
  if input[1] <= -0.3367580696940422:
   var67 = 0.0
  else:
   var67 = 1.0
 if input[1] <= -0.3378879800438881:
  var68 = 0.0
 else:
  var68 = 1.0
 if input[1] <= -0.3378879800438881:
  var69 = 0.0
 else:
  var69 = 1.0
 if input[2] <= 0.13870692253112793:
  if input[1] <= -0.4102056249976158:
   var70 = 0.0
  else:
   var70 = 1.0
 else:
  if input[1] <= -0.2775481641292572:
   var70 = 0.0
  else:
   var70 = 1.0
 if input[1] <= -0.3378879800438881:
  var71 = 0.0
 else:
  var71 = 1.0
 if input[4] <= 0.28499823808670044:
  var72 = 1.0
 else:
  var72 = 0.0
 if input[4] <= 0.28455299139022827:
  var73 = 1.0
 else:
  var73 = 0.0
 if input[1] <= -0.3378879800438881:
  var74 = 0.0
 else:
  var74 = 1.0
 if input[4] <= 0.28455299139022827:
  var75 = 1.0
 else:
  var75 = 0.0
 if input[4] <= 0.28499823808670044:
  var76 = 1.0
 else:
  var76 = 0.0
 if input[0] <= -0.0549056101590395:
  if input[2] <= -1.101988136768341:
   if input[3] <= 0.8864854574203491:
    var77 = 0.5476190476190477
   else:
    var77 = 0.1
  else:
   if input[3] <= 0.038542063906788826:
    if input[1] <= -0.28992688562721014:
     var77 = 0.0
    else:
     var77 = 1.0
   else:
    if input[2] <= -1.0075790882110596:
     var77 = 0.2
    else:
     var77 = 0.0
 else:
  if input[3] <= 0.03548946976661682:
   if input[2] <= 0.131345696747303:
    if input[3] <= -0.05416690185666084:
     var77 = 0.34615384615384615
    else:
     if input[1] <= -0.40837155282497406:
      var77 = 0.0
     else:
      var77 = 1.0
   else:
    if input[4] <= 0.28227354772388935:
     var77 = 1.0
    else:
     var77 = 0.0
  else:
   if input[1] <= -0.4420345276594162:
    var77 = 0.0
   else:
    var77 = 1.0
 if input[2] <= 0.1360630914568901:
  if input[4] <= 0.28455299139022827:
   var78 = 1.0
  else:
   var78 = 0.0
 else:
  if input[1] <= -0.2754814028739929:
   var78 = 0.0
  else:
   var78 = 1.0
 if input[1] <= -0.3322473019361496:
  var79 = 0.0
 else:
  var79 = 1.0
 if input[1] <= -0.3376365229487419:
  var80 = 0.0
 else:
  var80 = 1.0
 if input[0] <= -0.049806173890829086:
  if input[4] <= 0.2913497220724821:
   var81 = 1.0
  else:
   var81 = 0.0
 else:
  if input[4] <= 0.28455299139022827:
   var81 = 1.0
  else:
   var81 = 0.0
 if input[1] <= -0.3346913084387779:
  var82 = 0.0
 else:
  var82 = 1.0
 if input[1] <= -0.3367580696940422:
  var83 = 0.0
 else:
  var83 = 1.0
 if input[2] <= 0.1360630914568901:
  if input[4] <= 0.28455299139022827:
   var84 = 1.0
  else:
   var84 = 0.0
 else:
  if input[0] <= -0.04050584137439728:
   if input[1] <= -0.6102122664451599:
    var84 = 0.0
   else:
    var84 = 0.6521739130434783
  else:
   if input[0] <= 0.03836573474109173:
    if input[2] <= 0.24763578921556473:
     if input[1] <= -0.5321996510028839:
      var84 = 0.0
     else:
      var84 = 0.76
    else:
     if input[3] <= -0.14023346453905106:
      if input[1] <= -0.615494430065155:
       var84 = 0.0
      else:
       var84 = 0.41379310344827586
     else:
      if input[2] <= 0.33584165573120117:
       var84 = 0.5454545454545454
      else:
       var84 = 0.9565217391304348
   else:
    var84 = 0.6666666666666666
 if input[0] <= -0.027319136075675488:
  if input[4] <= 0.2921802159398794:
   var85 = 1.0
  else:
   var85 = 0.0
 else:
  if input[2] <= -1.169260323047638:
   if input[1] <= -0.41371680796146393:
    var85 = 0.0
   else:
    var85 = 1.0
  else:
   if input[2] <= 0.09455962479114532:
    if input[1] <= -0.4032333344221115:
     var85 = 0.0
    else:
     var85 = 1.0
   else:
    if input[1] <= -0.2754814028739929:
     var85 = 0.0
    else:
     var85 = 1.0
 if input[1] <= -0.3399547412991524:
  var86 = 0.0
 else:
  var86 = 1.0
 if input[0] <= -0.05578968860208988:
  if input[1] <= -0.36360135674476624:
   var87 = 0.0
  else:
   var87 = 1.0
 else:
  if input[1] <= -0.3378879800438881:
   var87 = 0.0
  else:
   var87 = 1.0
 if input[1] <= -0.3378879800438881:
  var88 = 0.0
 else:
  var88 = 1.0
 if input[2] <= 0.13870692253112793:
  if input[2] <= -0.06397080421447754:
   if input[2] <= -1.049069106578827:
    if input[1] <= -0.4346191957592964:
     var89 = 0.0
    else:
     var89 = 1.0
   else:
    if input[4] <= 0.2753704886417836:
     var89 = 1.0
    else:
     var89 = 0.0
  else:
   if input[1] <= -0.3682161457836628:
    var89 = 0.0
   else:
    var89 = 1.0
 else:
  if input[4] <= 0.2755655627697706:
   var89 = 1.0
  else:
   var89 = 0.0
 if input[0] <= -0.0552299078553915:
  if input[1] <= -0.36899083852767944:
   var90 = 0.0
  else:
   var90 = 1.0
 else:
  if input[1] <= -0.3322473019361496:
   var90 = 0.0
  else:
   var90 = 1.0
 if input[4] <= 0.2839680667966604:
  var91 = 1.0
 else:
  var91 = 0.0
 if input[1] <= -0.3414080813527107:
  var92 = 0.0
 else:
  var92 = 1.0
 if input[4] <= 0.28348072804510593:
  var93 = 1.0
 else:
  var93 = 0.0
 if input[4] <= 0.28348072804510593:
  var94 = 1.0
 else:
  var94 = 0.0
 if input[4] <= 0.28352282010018826:
  var95 = 1.0
 else:
  var95 = 0.0
 if input[4] <= 0.28455299139022827:
  var96 = 1.0
 else:
  var96 = 0.0
 if input[4] <= 0.28352282010018826:
  var97 = 1.0
 else:
  var97 = 0.0
 if input[4] <= 0.28337316773831844:
  var98 = 1.0
 else:
  var98 = 0.0
 if input[1] <= -0.3399547412991524:
  var99 = 0.0
 else:
  var99 = 1.0
 if input[4] <= 0.28352282010018826:
  var100 = 1.0
 else:
  var100 = 0.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

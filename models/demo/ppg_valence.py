# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[4] <= -0.35576119273900986:
  var0 = 0.0
 else:
  var0 = 1.0
 if input[19] <= -0.19135039299726486:
  if input[4] <= -0.5297805368900299:
   var1 = 0.0
  else:
   var1 = 0.9545454545454546
 else:
  if input[3] <= -0.6173025965690613:
   var1 = 0.0
  else:
   var1 = 1.0
 if input[21] <= -0.07349023595452309:
  if input[2] <= -0.5139019191265106:
   var2 = 0.0
  else:
   var2 = 1.0
 else:
  if input[1] <= -0.13932564854621887:
   var2 = 0.25
  else:
   var2 = 1.0
 if input[10] <= -1.4248157739639282:
  var3 = 0.0
 else:
  var3 = 1.0
 if input[9] <= -0.5670621246099472:
  var4 = 0.0
 else:
  var4 = 1.0
 if input[1] <= -0.4553833529353142:
  var5 = 0.0
 else:
  var5 = 1.0
 if input[3] <= -0.5023137331008911:
  var6 = 0.0
 else:
  var6 = 1.0
 if input[10] <= -1.4248157739639282:
  var7 = 0.0
 else:
  var7 = 1.0
 if input[2] <= -0.5013431757688522:
  var8 = 0.0
 else:
  var8 = 1.0
 if input[6] <= -0.43830666691064835:
  var9 = 0.0
 else:
  var9 = 1.0
 if input[10] <= -1.3581942021846771:
  var10 = 0.0
 else:
  var10 = 1.0
 if input[9] <= -0.5722409039735794:
  var11 = 0.0
 else:
  var11 = 1.0
 if input[25] <= -0.057230424135923386:
  if input[11] <= -0.19739063829183578:
   if input[2] <= -0.6025945544242859:
    var12 = 0.0
   else:
    var12 = 0.8518518518518519
  else:
   if input[24] <= -0.17561309784650803:
    var12 = 0.5789473684210527
   else:
    var12 = 1.0
 else:
  if input[18] <= -0.06051255017518997:
   var12 = 0.7777777777777778
  else:
   var12 = 1.0
 if input[4] <= -0.3421721011400223:
  var13 = 0.0
 else:
  var13 = 1.0
 if input[18] <= -0.05927380733191967:
  if input[2] <= -0.5013431757688522:
   var14 = 0.0
  else:
   var14 = 1.0
 else:
  if input[1] <= -0.4942469522356987:
   var14 = 0.0
  else:
   var14 = 1.0
 if input[1] <= -0.4506455957889557:
  var15 = 0.0
 else:
  var15 = 1.0
 if input[18] <= -0.07674981653690338:
  if input[9] <= -0.5355623066425323:
   var16 = 0.0
  else:
   var16 = 1.0
 else:
  if input[4] <= -0.5037356168031693:
   var16 = 0.0
  else:
   var16 = 1.0
 if input[4] <= -0.35576119273900986:
  var17 = 0.0
 else:
  var17 = 1.0
 if input[7] <= -0.4713069498538971:
  var18 = 0.0
 else:
  var18 = 1.0
 if input[2] <= -0.5013431757688522:
  var19 = 0.0
 else:
  var19 = 1.0
 if input[16] <= -0.12217620015144348:
  if input[12] <= 0.006211259867995977:
   if input[11] <= -0.2974470406770706:
    var20 = 0.0
   else:
    var20 = 0.4444444444444444
  else:
   var20 = 0.782608695652174
 else:
  if input[2] <= -0.2738812118768692:
   var20 = 0.22727272727272727
  else:
   var20 = 1.0
 if input[1] <= -0.4553833529353142:
  var21 = 0.0
 else:
  var21 = 1.0
 if input[10] <= -1.3581942021846771:
  var22 = 0.0
 else:
  var22 = 1.0
 if input[6] <= -0.4398387372493744:
  var23 = 0.0
 else:
  var23 = 1.0
 if input[1] <= -0.4506455957889557:
  var24 = 0.0
 else:
  var24 = 1.0
 if input[9] <= -0.5711732357740402:
  var25 = 0.0
 else:
  var25 = 1.0
 if input[9] <= -0.5412338674068451:
  var26 = 0.0
 else:
  var26 = 1.0
 if input[8] <= -0.3985467404127121:
  var27 = 0.0
 else:
  if input[4] <= -0.13507193326950073:
   var27 = 0.9166666666666666
  else:
   var27 = 1.0
 if input[8] <= -0.36227570474147797:
  if input[22] <= -0.002377804834395647:
   var28 = 0.0
  else:
   var28 = 0.037037037037037035
 else:
  if input[26] <= -0.1625644639134407:
   var28 = 0.8333333333333334
  else:
   var28 = 1.0
 if input[6] <= -0.4398387372493744:
  var29 = 0.0
 else:
  var29 = 1.0
 if input[10] <= -1.4248157739639282:
  var30 = 0.0
 else:
  var30 = 1.0
 if input[2] <= -0.4494141638278961:
  var31 = 0.0
 else:
  var31 = 1.0
 if input[10] <= -1.3581942021846771:
  var32 = 0.0
 else:
  var32 = 1.0
 if input[2] <= -0.49384190142154694:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[21] <= -0.12006759271025658:
  if input[6] <= -0.7218703329563141:
   var34 = 0.0
  else:
   var34 = 0.8636363636363636
 else:
  if input[10] <= -1.3581942021846771:
   var34 = 0.0
  else:
   var34 = 1.0
 if input[2] <= -0.49384190142154694:
  var35 = 0.0
 else:
  var35 = 1.0
 if input[3] <= -0.5023137331008911:
  var36 = 0.0
 else:
  var36 = 1.0
 if input[10] <= -1.3581942021846771:
  var37 = 0.0
 else:
  var37 = 1.0
 if input[1] <= -0.4506455957889557:
  var38 = 0.0
 else:
  var38 = 1.0
 if input[2] <= -0.5013431757688522:
  var39 = 0.0
 else:
  var39 = 1.0
 if input[8] <= -0.40356801450252533:
  var40 = 0.0
 else:
  if input[8] <= -0.22928063571453094:
   var40 = 0.9230769230769231
  else:
   var40 = 1.0
 if input[1] <= -0.4597106873989105:
  var41 = 0.0
 else:
  var41 = 1.0
 if input[1] <= -0.454075425863266:
  var42 = 0.0
 else:
  var42 = 1.0
 if input[9] <= -0.5670621246099472:
  var43 = 0.0
 else:
  var43 = 1.0
 if input[3] <= -0.5023137331008911:
  var44 = 0.0
 else:
  var44 = 1.0
 if input[3] <= -0.5023137331008911:
  var45 = 0.0
 else:
  var45 = 1.0
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[2] <= -0.49384190142154694:
  var47 = 0.0
 else:
  var47 = 1.0
 if input[7] <= -0.4713069498538971:
  var48 = 0.0
 else:
  var48 = 1.0
 if input[3] <= -0.5103444457054138:
  var49 = 0.0
 else:
  var49 = 1.0
 if input[7] <= -0.48348912596702576:
  var50 = 0.0
 else:
  var50 = 1.0
 if input[3] <= -0.5023137331008911:
  var51 = 0.0
 else:
  var51 = 1.0
 if input[8] <= -0.3985467404127121:
  var52 = 0.0
 else:
  if input[6] <= -0.10092947632074356:
   var52 = 0.9411764705882353
  else:
   var52 = 1.0
 if input[7] <= -0.49966445565223694:
  var53 = 0.0
 else:
  var53 = 1.0
 if input[4] <= -0.35576119273900986:
  var54 = 0.0
 else:
  var54 = 1.0
 if input[7] <= -0.4713069498538971:
  var55 = 0.0
 else:
  var55 = 1.0
 if input[6] <= -0.4398387372493744:
  var56 = 0.0
 else:
  var56 = 1.0
 if input[6] <= -0.4398387372493744:
  var57 = 0.0
 else:
  var57 = 1.0
 if input[2] <= -0.501727357506752:
  var58 = 0.0
 else:
  var58 = 1.0
 if input[6] <= -0.4398387372493744:
  var59 = 0.0
 else:
  var59 = 1.0
 if input[10] <= -1.4248157739639282:
  var60 = 0.0
 else:
  var60 = 1.0
 if input[3] <= -0.4958249628543854:
  var61 = 0.0
 else:
  var61 = 1.0
 if input[2] <= -0.5013431757688522:
  var62 = 0.0
 else:
  var62 = 1.0
 if input[10] <= -1.3581942021846771:
  var63 = 0.0
 else:
  var63 = 1.0
 if input[8] <= -0.3985467404127121:
  var64 = 0.0
 else:
  if input[24] <= -0.19127293676137924:
   var64 = 0.9
  else:
   var64 = 1.0
 if input[4] <= -0.35576119273900986:
  var65 = 0.0
 else:
  var65 = 1.0
 if input[10] <= -1.3581942021846771:
  var66 = 0.0
 else:
  var66 = 1.0
 if input[10] <= -1.3581942021846771:
  var67 = 0.0
 else:
  var67 = 1.0
 if input[2] <= -0.49384190142154694:
  var68 = 0.0
 else:
  var68 = 1.0
 if input[2] <= -0.49384190142154694:
  var69 = 0.0
 else:
  var69 = 1.0
 if input[3] <= -0.5154748111963272:
  var70 = 0.0
 else:
  var70 = 1.0
 if input[7] <= -0.49966445565223694:
  var71 = 0.0
 else:
  var71 = 1.0
 if input[16] <= -0.09737919643521309:
  if input[1] <= -0.462645448744297:
   var72 = 0.0
  else:
   var72 = 1.0
 else:
  if input[11] <= -0.27609601616859436:
   var72 = 0.4827586206896552
  else:
   var72 = 1.0
 if input[7] <= -0.49966445565223694:
  var73 = 0.0
 else:
  var73 = 1.0
 if input[1] <= -0.464448444545269:
  var74 = 0.0
 else:
  var74 = 1.0
 if input[4] <= -0.3683672174811363:
  var75 = 0.0
 else:
  var75 = 1.0
 if input[9] <= -0.5711732357740402:
  var76 = 0.0
 else:
  var76 = 1.0
 if input[1] <= -0.46756112575531006:
  var77 = 0.0
 else:
  var77 = 1.0
 if input[8] <= -0.3985467404127121:
  var78 = 0.0
 else:
  if input[26] <= -0.16097605228424072:
   var78 = 0.9444444444444444
  else:
   var78 = 1.0
 if input[11] <= -0.3044676333665848:
  if input[7] <= -0.7211914956569672:
   var79 = 0.0
  else:
   var79 = 0.52
 else:
  if input[17] <= -0.14334266632795334:
   var79 = 0.5454545454545454
  else:
   if input[11] <= -0.18360459804534912:
    if input[5] <= 0.003231401788070798:
     var79 = 1.0
    else:
     var79 = 0.8125
   else:
    var79 = 1.0
 if input[1] <= -0.4553833529353142:
  var80 = 0.0
 else:
  var80 = 1.0
 if input[9] <= -0.5711732357740402:
  var81 = 0.0
 else:
  var81 = 1.0
 if input[4] <= -0.3683672174811363:
  var82 = 0.0
 else:
  var82 = 1.0
 if input[6] <= -0.4398387372493744:
  var83 = 0.0
 else:
  var83 = 1.0
 if input[6] <= -0.4398387372493744:
  var84 = 0.0
 else:
  var84 = 1.0
 if input[4] <= -0.35576119273900986:
  var85 = 0.0
 else:
  var85 = 1.0
 if input[6] <= -0.4398387372493744:
  var86 = 0.0
 else:
  var86 = 1.0
 if input[6] <= -0.44099631905555725:
  var87 = 0.0
 else:
  var87 = 1.0
 if input[6] <= -0.44748803973197937:
  var88 = 0.0
 else:
  var88 = 1.0
 if input[6] <= -0.4398387372493744:
  var89 = 0.0
 else:
  var89 = 1.0
 if input[10] <= -1.4248157739639282:
  var90 = 0.0
 else:
  var90 = 1.0
 if input[10] <= -1.4248157739639282:
  var91 = 0.0
 else:
  var91 = 1.0
 if input[3] <= -0.5009264945983887:
  var92 = 0.0
 else:
  var92 = 1.0
 if input[2] <= -0.5013431757688522:
  var93 = 0.0
 else:
  var93 = 1.0
 if input[6] <= -0.43654198199510574:
  var94 = 0.0
 else:
  var94 = 1.0
 if input[1] <= -0.464448444545269:
  var95 = 0.0
 else:
  var95 = 1.0
 if input[7] <= -0.4713069498538971:
  var96 = 0.0
 else:
  var96 = 1.0
 if input[4] <= -0.37074773758649826:
  var97 = 0.0
 else:
  var97 = 1.0
 if input[4] <= -0.35218798369169235:
  var98 = 0.0
 else:
  var98 = 1.0
 if input[1] <= -0.44572991877794266:
  var99 = 0.0
 else:
  var99 = 1.0
 if input[10] <= -1.3581942021846771:
  var100 = 0.0
 else:
  var100 = 1.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

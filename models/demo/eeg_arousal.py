# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[38] <= 0.057701241225004196:
  if input[10] <= -0.08657637238502502:
   var0 = 0.42857142857142855
  else:
   var0 = 0.0
 else:
  if input[3] <= 0.32306064665317535:
   var0 = 0.5
  else:
   var0 = 1.0
 if input[18] <= 0.39120929688215256:
  var1 = 0.0
 else:
  var1 = 1.0
 if input[18] <= 0.39315613359212875:
  var2 = 0.0
 else:
  var2 = 1.0
 if input[11] <= 0.23979267850518227:
  var3 = 0.0
 else:
  var3 = 1.0
 if input[13] <= -0.5089573860168457:
  var4 = 1.0
 else:
  var4 = 0.0
 if input[11] <= 0.22994520515203476:
  var5 = 0.0
 else:
  var5 = 1.0
 if input[8] <= 0.24694081395864487:
  var6 = 0.0
 else:
  var6 = 1.0
 if input[8] <= 0.25365831702947617:
  var7 = 0.0
 else:
  var7 = 1.0
 if input[15] <= 0.19568509608507156:
  var8 = 0.0
 else:
  var8 = 1.0
 if input[10] <= -0.5832870900630951:
  var9 = 1.0
 else:
  var9 = 0.0
 if input[18] <= 0.39120929688215256:
  var10 = 0.0
 else:
  var10 = 1.0
 if input[15] <= 0.19401471316814423:
  var11 = 0.0
 else:
  var11 = 1.0
 if input[15] <= 0.19568509608507156:
  var12 = 0.0
 else:
  var12 = 1.0
 if input[13] <= -0.5381533429026604:
  var13 = 1.0
 else:
  var13 = 0.0
 if input[3] <= 0.22440306842327118:
  var14 = 0.0
 else:
  var14 = 1.0
 if input[3] <= 0.21674354374408722:
  var15 = 0.0
 else:
  var15 = 1.0
 if input[13] <= -0.5405008643865585:
  var16 = 1.0
 else:
  var16 = 0.0
 if input[11] <= 0.22542066872119904:
  var17 = 0.0
 else:
  var17 = 1.0
 if input[18] <= 0.39315613359212875:
  var18 = 0.0
 else:
  var18 = 1.0
 if input[15] <= 0.18927092105150223:
  var19 = 0.0
 else:
  var19 = 1.0
 if input[14] <= 0.21278780698776245:
  if input[7] <= -0.09614075347781181:
   var20 = 0.5238095238095238
  else:
   var20 = 0.0
 else:
  if input[27] <= -0.0666305422782898:
   var20 = 1.0
  else:
   var20 = 0.9047619047619048
 if input[7] <= -0.48480211198329926:
  var21 = 1.0
 else:
  var21 = 0.0
 if input[18] <= 0.3901428356766701:
  var22 = 0.0
 else:
  var22 = 1.0
 if input[10] <= -0.5420925468206406:
  var23 = 1.0
 else:
  var23 = 0.0
 if input[10] <= -0.5376951843500137:
  var24 = 1.0
 else:
  var24 = 0.0
 if input[17] <= -0.26661911234259605:
  var25 = 1.0
 else:
  var25 = 0.0
 if input[2] <= -0.5187248811125755:
  var26 = 1.0
 else:
  var26 = 0.0
 if input[23] <= 0.05359155125916004:
  if input[2] <= -0.5421439036726952:
   var27 = 1.0
  else:
   var27 = 0.0
 else:
  if input[18] <= 0.8556318283081055:
   var27 = 0.9523809523809523
  else:
   var27 = 1.0
 if input[18] <= 0.3938438221812248:
  var28 = 0.0
 else:
  var28 = 1.0
 if input[14] <= 0.20581413060426712:
  if input[2] <= -0.06399830430746078:
   var29 = 0.19047619047619047
  else:
   var29 = 0.0
 else:
  if input[7] <= -0.9222784638404846:
   var29 = 1.0
  else:
   var29 = 0.95
 if input[10] <= -0.5832870900630951:
  var30 = 1.0
 else:
  var30 = 0.0
 if input[2] <= -0.5195814594626427:
  var31 = 1.0
 else:
  var31 = 0.0
 if input[15] <= 0.19401471316814423:
  var32 = 0.0
 else:
  var32 = 1.0
 if input[8] <= 0.2597232684493065:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[2] <= -0.5195814594626427:
  var34 = 1.0
 else:
  var34 = 0.0
 if input[8] <= 0.24694081395864487:
  var35 = 0.0
 else:
  var35 = 1.0
 if input[2] <= -0.5195814594626427:
  var36 = 1.0
 else:
  var36 = 0.0
 if input[3] <= 0.21756206452846527:
  var37 = 0.0
 else:
  var37 = 1.0
 if input[11] <= 0.2333204187452793:
  var38 = 0.0
 else:
  var38 = 1.0
 if input[2] <= -0.5195814594626427:
  var39 = 1.0
 else:
  var39 = 0.0
 if input[13] <= -0.5423536151647568:
  var40 = 1.0
 else:
  var40 = 0.0
 if input[7] <= -0.48480211198329926:
  var41 = 1.0
 else:
  var41 = 0.0
 if input[10] <= -0.5832870900630951:
  var42 = 1.0
 else:
  var42 = 0.0
 if input[13] <= -0.5153496190905571:
  var43 = 1.0
 else:
  var43 = 0.0
 if input[15] <= 0.19568509608507156:
  var44 = 0.0
 else:
  var44 = 1.0
 if input[22] <= -0.08585897460579872:
  if input[22] <= -0.14856215566396713:
   var45 = 1.0
  else:
   var45 = 0.9629629629629629
 else:
  if input[8] <= 0.39921335130929947:
   var45 = 0.0
  else:
   var45 = 1.0
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[8] <= 0.25365831702947617:
  var47 = 0.0
 else:
  var47 = 1.0
 if input[10] <= -0.5242978408932686:
  var48 = 1.0
 else:
  var48 = 0.0
 if input[10] <= -0.5752277448773384:
  var49 = 1.0
 else:
  var49 = 0.0
 if input[7] <= -0.48480211198329926:
  var50 = 1.0
 else:
  var50 = 0.0
 if input[15] <= 0.19568509608507156:
  var51 = 0.0
 else:
  var51 = 1.0
 if input[2] <= -0.5192033536732197:
  var52 = 1.0
 else:
  var52 = 0.0
 if input[17] <= -0.26660367473959923:
  var53 = 1.0
 else:
  var53 = 0.0
 if input[10] <= -0.5675991848111153:
  var54 = 1.0
 else:
  var54 = 0.0
 if input[7] <= -0.4819134324789047:
  var55 = 1.0
 else:
  var55 = 0.0
 if input[10] <= -0.5675991848111153:
  var56 = 1.0
 else:
  var56 = 0.0
 if input[38] <= 0.07285921275615692:
  if input[11] <= 0.3095656968653202:
   var57 = 0.0
  else:
   var57 = 1.0
 else:
  if input[22] <= -0.07250992208719254:
   var57 = 1.0
  else:
   var57 = 0.55
 if input[14] <= 0.18037863820791245:
  if input[30] <= -0.08870266750454903:
   var58 = 0.09523809523809523
  else:
   var58 = 0.0
 else:
  if input[7] <= -0.8982419073581696:
   var58 = 1.0
  else:
   var58 = 0.7058823529411765
 if input[2] <= -0.5247364863753319:
  var59 = 1.0
 else:
  var59 = 0.0
 if input[18] <= 0.3903641849756241:
  var60 = 0.0
 else:
  var60 = 1.0
 if input[23] <= 0.05297214537858963:
  if input[13] <= -0.6084638684988022:
   var61 = 1.0
  else:
   var61 = 0.0
 else:
  if input[27] <= -0.14398501068353653:
   var61 = 1.0
  else:
   var61 = 0.85
 if input[13] <= -0.5400060936808586:
  var62 = 1.0
 else:
  var62 = 0.0
 if input[11] <= 0.22994520515203476:
  var63 = 0.0
 else:
  var63 = 1.0
 if input[3] <= 0.22073808312416077:
  var64 = 0.0
 else:
  var64 = 1.0
 if input[14] <= 0.2024402692914009:
  if input[23] <= 0.02880830131471157:
   var65 = 0.0
  else:
   var65 = 0.23809523809523808
 else:
  if input[18] <= 0.7674635052680969:
   var65 = 0.5652173913043478
  else:
   var65 = 1.0
 if input[3] <= 0.21756206452846527:
  var66 = 0.0
 else:
  var66 = 1.0
 if input[8] <= 0.2429509274661541:
  var67 = 0.0
 else:
  var67 = 1.0
 if input[7] <= -0.48480211198329926:
  var68 = 1.0
 else:
  var68 = 0.0
 if input[8] <= 0.24694081395864487:
  var69 = 0.0
 else:
  var69 = 1.0
 if input[33] <= -0.10310930386185646:
  if input[17] <= -0.4555114209651947:
   var70 = 1.0
  else:
   var70 = 0.7391304347826086
 else:
  if input[13] <= -0.5890874788165092:
   var70 = 1.0
  else:
   var70 = 0.0
 if input[8] <= 0.25365831702947617:
  var71 = 0.0
 else:
  var71 = 1.0
 if input[10] <= -0.5909156501293182:
  var72 = 1.0
 else:
  var72 = 0.0
 if input[38] <= 0.05803448334336281:
  if input[16] <= 0.2733495235443115:
   var73 = 0.0
  else:
   var73 = 0.64
 else:
  if input[22] <= -0.07250992208719254:
   var73 = 1.0
  else:
   var73 = 0.6590909090909091
 if input[13] <= -0.5405008643865585:
  var74 = 1.0
 else:
  var74 = 0.0
 if input[2] <= -0.5192033536732197:
  var75 = 1.0
 else:
  var75 = 0.0
 if input[15] <= 0.18927092105150223:
  var76 = 0.0
 else:
  var76 = 1.0
 if input[3] <= 0.22073808312416077:
  var77 = 0.0
 else:
  var77 = 1.0
 if input[10] <= -0.5865182876586914:
  var78 = 1.0
 else:
  var78 = 0.0
 if input[18] <= 0.3875083103775978:
  var79 = 0.0
 else:
  var79 = 1.0
 if input[15] <= 0.19401471316814423:
  var80 = 0.0
 else:
  var80 = 1.0
 if input[7] <= -0.4819134324789047:
  var81 = 1.0
 else:
  var81 = 0.0
 if input[7] <= -0.48480211198329926:
  var82 = 1.0
 else:
  var82 = 0.0
 if input[3] <= 0.2227765917778015:
  var83 = 0.0
 else:
  var83 = 1.0
 if input[2] <= -0.5195814594626427:
  var84 = 1.0
 else:
  var84 = 0.0
 if input[10] <= -0.5865182876586914:
  var85 = 1.0
 else:
  var85 = 0.0
 if input[11] <= 0.23075217381119728:
  var86 = 0.0
 else:
  var86 = 1.0
 if input[11] <= 0.22994520515203476:
  var87 = 0.0
 else:
  var87 = 1.0
 if input[2] <= -0.5195814594626427:
  var88 = 1.0
 else:
  var88 = 0.0
 if input[18] <= 0.3875083103775978:
  var89 = 0.0
 else:
  var89 = 1.0
 if input[7] <= -0.4638950005173683:
  var90 = 1.0
 else:
  var90 = 0.0
 if input[7] <= -0.48480211198329926:
  var91 = 1.0
 else:
  var91 = 0.0
 if input[13] <= -0.5405008643865585:
  var92 = 1.0
 else:
  var92 = 0.0
 if input[2] <= -0.5240744240581989:
  var93 = 1.0
 else:
  var93 = 0.0
 if input[18] <= 0.39120929688215256:
  var94 = 0.0
 else:
  var94 = 1.0
 if input[10] <= -0.5675991848111153:
  var95 = 1.0
 else:
  var95 = 0.0
 if input[2] <= -0.5244525298476219:
  var96 = 1.0
 else:
  var96 = 0.0
 if input[11] <= 0.2333204187452793:
  var97 = 0.0
 else:
  var97 = 1.0
 if input[2] <= -0.5195814594626427:
  var98 = 1.0
 else:
  var98 = 0.0
 if input[31] <= 0.053466228768229485:
  if input[7] <= -0.523919865489006:
   var99 = 1.0
  else:
   var99 = 0.0
 else:
  if input[14] <= 0.24097707867622375:
   var99 = 0.8888888888888888
  else:
   var99 = 1.0
 if input[3] <= 0.21756206452846527:
  var100 = 0.0
 else:
  var100 = 1.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[6] <= -0.48304080218076706:
  var0 = 1.0
 else:
  var0 = 0.0
 if input[13] <= 0.17160743474960327:
  if input[10] <= 0.039343034848570824:
   var1 = 0.0
  else:
   var1 = 0.047619047619047616
 else:
  if input[17] <= 0.7634513080120087:
   var1 = 0.6296296296296297
  else:
   var1 = 1.0
 if input[9] <= -0.5619101300835609:
  var2 = 1.0
 else:
  var2 = 0.0
 if input[16] <= -0.2667456306517124:
  var3 = 1.0
 else:
  var3 = 0.0
 if input[6] <= -0.4873400777578354:
  var4 = 1.0
 else:
  var4 = 0.0
 if input[10] <= 0.22512031346559525:
  var5 = 0.0
 else:
  var5 = 1.0
 if input[10] <= 0.22550887614488602:
  var6 = 0.0
 else:
  var6 = 1.0
 if input[9] <= -0.5619101300835609:
  var7 = 1.0
 else:
  var7 = 0.0
 if input[16] <= -0.2667456306517124:
  var8 = 1.0
 else:
  var8 = 0.0
 if input[10] <= 0.23001297563314438:
  var9 = 0.0
 else:
  var9 = 1.0
 if input[12] <= -0.5423584803938866:
  var10 = 1.0
 else:
  var10 = 0.0
 if input[7] <= 0.2469804771244526:
  var11 = 0.0
 else:
  var11 = 1.0
 if input[2] <= -0.5195432752370834:
  var12 = 1.0
 else:
  var12 = 0.0
 if input[16] <= -0.2667456306517124:
  var13 = 1.0
 else:
  var13 = 0.0
 if input[16] <= -0.2667456306517124:
  var14 = 1.0
 else:
  var14 = 0.0
 if input[6] <= -0.4903770610690117:
  var15 = 1.0
 else:
  var15 = 0.0
 if input[7] <= 0.2469804771244526:
  var16 = 0.0
 else:
  var16 = 1.0
 if input[10] <= 0.22550887614488602:
  var17 = 0.0
 else:
  var17 = 1.0
 if input[12] <= -0.5423584803938866:
  var18 = 1.0
 else:
  var18 = 0.0
 if input[3] <= 0.21278763562440872:
  var19 = 0.0
 else:
  var19 = 1.0
 if input[12] <= -0.5381508693099022:
  var20 = 1.0
 else:
  var20 = 0.0
 if input[3] <= 0.19754232093691826:
  var21 = 0.0
 else:
  var21 = 1.0
 if input[9] <= -0.5242657884955406:
  var22 = 1.0
 else:
  var22 = 0.0
 if input[3] <= 0.19754232093691826:
  var23 = 0.0
 else:
  var23 = 1.0
 if input[16] <= -0.26675106957554817:
  var24 = 1.0
 else:
  var24 = 0.0
 if input[10] <= 0.23508618026971817:
  var25 = 0.0
 else:
  var25 = 1.0
 if input[16] <= -0.2667456306517124:
  var26 = 1.0
 else:
  var26 = 0.0
 if input[16] <= -0.26921408250927925:
  var27 = 1.0
 else:
  var27 = 0.0
 if input[3] <= 0.1954999752342701:
  var28 = 0.0
 else:
  var28 = 1.0
 if input[7] <= 0.25370053946971893:
  var29 = 0.0
 else:
  var29 = 1.0
 if input[7] <= 0.2469804771244526:
  var30 = 0.0
 else:
  var30 = 1.0
 if input[10] <= 0.23230617865920067:
  var31 = 0.0
 else:
  var31 = 1.0
 if input[17] <= 0.3911944031715393:
  var32 = 0.0
 else:
  var32 = 1.0
 if input[3] <= 0.19754232093691826:
  var33 = 0.0
 else:
  var33 = 1.0
 if input[12] <= -0.5381508693099022:
  var34 = 1.0
 else:
  var34 = 0.0
 if input[10] <= 0.22550887614488602:
  var35 = 0.0
 else:
  var35 = 1.0
 if input[2] <= -0.5195432752370834:
  var36 = 1.0
 else:
  var36 = 0.0
 if input[6] <= -0.4903770610690117:
  var37 = 1.0
 else:
  var37 = 0.0
 if input[2] <= -0.5195432752370834:
  var38 = 1.0
 else:
  var38 = 0.0
 if input[16] <= -0.2660239189863205:
  var39 = 1.0
 else:
  var39 = 0.0
 if input[17] <= 0.3911944031715393:
  var40 = 0.0
 else:
  var40 = 1.0
 if input[7] <= 0.25370053946971893:
  var41 = 0.0
 else:
  var41 = 1.0
 if input[16] <= -0.26601848006248474:
  var42 = 1.0
 else:
  var42 = 0.0
 if input[10] <= 0.23547474294900894:
  var43 = 0.0
 else:
  var43 = 1.0
 if input[7] <= 0.25370053946971893:
  var44 = 0.0
 else:
  var44 = 1.0
 if input[9] <= -0.5720690786838531:
  var45 = 1.0
 else:
  var45 = 0.0
 var46 = var0 + var1 + var2 + var3 + var4 + var5 + var6 + var7 + var8 + var9 + var10 + var11 + var12 + var13 + var14 + var15 + var16 + var17 + var18 + var19 + var20 + var21 + var22 + var23 + var24 + var25 + var26 + var27 + var28 + var29 + var30 + var31 + var32 + var33 + var34 + var35 + var36 + var37 + var38 + var39 + var40 + var41 + var42 + var43 + var44 + var45
 if input[14] <= 0.19083555042743683:
  var47 = 0.0
 else:
  var47 = 1.0
 if input[16] <= -0.2667456306517124:
  var48 = 1.0
 else:
  var48 = 0.0
 if input[2] <= -0.5240509621798992:
  var49 = 1.0
 else:
  var49 = 0.0
 if input[14] <= 0.193876251578331:
  var50 = 0.0
 else:
  var50 = 1.0
 if input[14] <= 0.19557639211416245:
  var51 = 0.0
 else:
  var51 = 1.0
 if input[6] <= -0.4873400777578354:
  var52 = 1.0
 else:
  var52 = 0.0
 if input[17] <= 0.3919352814555168:
  var53 = 0.0
 else:
  var53 = 1.0
 if input[2] <= -0.5240509621798992:
  var54 = 1.0
 else:
  var54 = 0.0
 if input[9] <= -0.5796996057033539:
  var55 = 1.0
 else:
  var55 = 0.0
 if input[10] <= 0.22550887614488602:
  var56 = 0.0
 else:
  var56 = 1.0
 if input[10] <= 0.22550887614488602:
  var57 = 0.0
 else:
  var57 = 1.0
 if input[6] <= -0.4873400777578354:
  var58 = 1.0
 else:
  var58 = 0.0
 if input[14] <= 0.193876251578331:
  var59 = 0.0
 else:
  var59 = 1.0
 if input[16] <= -0.2660239189863205:
  var60 = 1.0
 else:
  var60 = 0.0
 if input[14] <= 0.1902545988559723:
  var61 = 0.0
 else:
  var61 = 1.0
 if input[10] <= 0.22550887614488602:
  var62 = 0.0
 else:
  var62 = 1.0
 if input[13] <= 0.18012718856334686:
  if input[14] <= 0.09384123235940933:
   var63 = 0.0
  else:
   var63 = 0.1111111111111111
 else:
  if input[17] <= 0.8335898518562317:
   var63 = 0.9565217391304348
  else:
   var63 = 1.0
 if input[3] <= 0.2107529416680336:
  var64 = 0.0
 else:
  var64 = 1.0
 if input[3] <= 0.21441302448511124:
  var65 = 0.0
 else:
  var65 = 1.0
 if input[3] <= 0.19754232093691826:
  var66 = 0.0
 else:
  var66 = 1.0
 if input[7] <= 0.24299237877130508:
  var67 = 0.0
 else:
  var67 = 1.0
 if input[2] <= -0.5244210511445999:
  var68 = 1.0
 else:
  var68 = 0.0
 if input[16] <= -0.2667456306517124:
  var69 = 1.0
 else:
  var69 = 0.0
 if input[10] <= 0.23198040574789047:
  var70 = 0.0
 else:
  var70 = 1.0
 if input[9] <= -0.522189125418663:
  var71 = 1.0
 else:
  var71 = 0.0
 if input[14] <= 0.18913540989160538:
  var72 = 0.0
 else:
  var72 = 1.0
 if input[14] <= 0.18913540989160538:
  var73 = 0.0
 else:
  var73 = 1.0
 if input[9] <= -0.5242657884955406:
  var74 = 1.0
 else:
  var74 = 0.0
 if input[2] <= -0.5191731862723827:
  var75 = 1.0
 else:
  var75 = 0.0
 if input[12] <= -0.5423802062869072:
  var76 = 1.0
 else:
  var76 = 0.0
 if input[17] <= 0.3911944031715393:
  var77 = 0.0
 else:
  var77 = 1.0
 if input[12] <= -0.5381508693099022:
  var78 = 1.0
 else:
  var78 = 0.0
 if input[7] <= 0.22405505552887917:
  var79 = 0.0
 else:
  var79 = 1.0
 if input[6] <= -0.49023624509572983:
  var80 = 1.0
 else:
  var80 = 0.0
 if input[7] <= 0.2469804771244526:
  var81 = 0.0
 else:
  var81 = 1.0
 if input[7] <= 0.25370053946971893:
  var82 = 0.0
 else:
  var82 = 1.0
 if input[16] <= -0.26675106957554817:
  var83 = 1.0
 else:
  var83 = 0.0
 if input[7] <= 0.25370053946971893:
  var84 = 0.0
 else:
  var84 = 1.0
 if input[12] <= -0.5206574499607086:
  var85 = 1.0
 else:
  var85 = 0.0
 if input[12] <= -0.5404935106635094:
  var86 = 1.0
 else:
  var86 = 0.0
 if input[14] <= 0.193876251578331:
  var87 = 0.0
 else:
  var87 = 1.0
 if input[6] <= -0.49757250398397446:
  var88 = 1.0
 else:
  var88 = 0.0
 if input[9] <= -0.5586554482579231:
  var89 = 1.0
 else:
  var89 = 0.0
 if input[2] <= -0.5195432752370834:
  var90 = 1.0
 else:
  var90 = 0.0
 if input[14] <= 0.19083555042743683:
  var91 = 0.0
 else:
  var91 = 1.0
 if input[6] <= -0.49609915912151337:
  var92 = 1.0
 else:
  var92 = 0.0
 if input[14] <= 0.1902545988559723:
  var93 = 0.0
 else:
  var93 = 1.0
 if input[7] <= 0.25370053946971893:
  var94 = 0.0
 else:
  var94 = 1.0
 if input[7] <= 0.25370053946971893:
  var95 = 0.0
 else:
  var95 = 1.0
 if input[3] <= 0.2107529416680336:
  var96 = 0.0
 else:
  var96 = 1.0
 if input[7] <= 0.2469804771244526:
  var97 = 0.0
 else:
  var97 = 1.0
 if input[12] <= -0.5381508693099022:
  var98 = 1.0
 else:
  var98 = 0.0
 if input[7] <= 0.2479535974562168:
  var99 = 0.0
 else:
  var99 = 1.0
 if input[12] <= -0.5504589304327965:
  var100 = 1.0
 else:
  var100 = 0.0
 return (var46 + var47 + var48 + var49 + var50 + var51 + var52 + var53 + var54 + var55 + var56 + var57 + var58 + var59 + var60 + var61 + var62 + var63 + var64 + var65 + var66 + var67 + var68 + var69 + var70 + var71 + var72 + var73 + var74 + var75 + var76 + var77 + var78 + var79 + var80 + var81 + var82 + var83 + var84 + var85 + var86 + var87 + var88 + var89 + var90 + var91 + var92 + var93 + var94 + var95 + var96 + var97 + var98 + var99 + var100) * 0.01

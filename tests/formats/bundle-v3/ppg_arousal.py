# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[0] <= 0.02911658212542534:
  if input[0] <= -0.04335992783308029:
   var0 = 0.7673076923076924
  else:
   var0 = 0.5294117647058824
 else:
  if input[0] <= 0.09425070136785507:
   var0 = 0.33127572016460904
  else:
   var0 = 0.15517241379310345
 if input[0] <= 0.03375283069908619:
  if input[0] <= -0.07100939005613327:
   var1 = 0.8367346938775511
  else:
   var1 = 0.5908045977011495
 else:
  if input[0] <= 0.09422894194722176:
   var1 = 0.3834080717488789
  else:
   var1 = 0.1348973607038123
 return (var0 + var1) * 0.5

# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[10] <= 0.07730122655630112:
  var0 = 1.0
 else:
  var0 = 0.0
 if input[5] <= -0.09073698334395885:
  var1 = 1.0
 else:
  var1 = 0.0
 if input[5] <= -0.09073698334395885:
  var2 = 1.0
 else:
  var2 = 0.0
 if input[12] <= -0.034310091636143625:
  if input[2] <= -1.1867125034332275:
   var3 = 1.0
  else:
   var3 = 0.0
 else:
  var3 = 1.0
 if input[13] <= -0.47551944851875305:
  if input[3] <= -1.1764517426490784:
   var4 = 1.0
  else:
   var4 = 0.0
 else:
  var4 = 1.0
 return (var0 + var1 + var2 + var3 + var4) * 0.2

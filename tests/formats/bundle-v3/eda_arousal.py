# Written by m2cgen. Do not edit: the manifest holds its hash.
def score(input):
 if input[2] <= 0.13544094562530518:
  if input[0] <= 0.0018376527004875243:
   var0 = 0.29606299212598425
  else:
   var0 = 0.5383333333333333
 else:
  if input[0] <= 0.020409410819411278:
   var0 = 0.5457063711911357
  else:
   var0 = 0.7945544554455446
 if input[2] <= 0.13904498517513275:
  if input[2] <= -0.6447236239910126:
   var1 = 0.24561403508771928
  else:
   var1 = 0.4427625354777673
 else:
  if input[0] <= 0.08234675601124763:
   var1 = 0.5660377358490566
  else:
   var1 = 0.8553719008264463
 return (var0 + var1) * 0.5

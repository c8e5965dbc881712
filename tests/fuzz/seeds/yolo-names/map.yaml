path: ../set
train: images/train
nc: 3
names:
  0: person
  1: traffic cone
  2: piéton

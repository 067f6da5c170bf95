# The condition ratings of the US National Bridge Inventory.
name: NBI
best: 9
ratings:
  9: {meaning: excellent, band: good}
  8: {meaning: very good, band: good}
  7: {meaning: good, band: good}
  6: {meaning: satisfactory, band: fair}
  5: {meaning: fair, band: fair}
  4: {meaning: poor, band: poor}
  3: {meaning: serious, band: poor}
  2: {meaning: critical, band: poor}
  1: {meaning: imminent failure, band: poor}
  0: {meaning: failed, band: poor}
  N: not applicable

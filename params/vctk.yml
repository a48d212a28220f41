# The published comparison, rule for rule: 120 recordings and 3,360 keys.
title: Apron at 24 and 48 kHz against WORLD, on VCTK
question: Does running Apron at 48 kHz instead of 24 kHz help, and how do both compare with WORLD?
corpus: {kind: vctk, recordings: vctk-120.csv, max_seconds: 6}
examples: [p225_029, p226_061, p227_065]
rate: 48000
edits: [0, -3, 3]
systems:
  apron24: {kind: apron, rate: 24000}
  apron48: {kind: apron, rate: 48000}
  world48: {kind: world, rate: 48000}
metrics: [{kind: utmosv2, domain: bvcc}, ecapa, scoreq, estoi]
# The protocol has no intervals and no F0 accuracy, and ranks only on all 120 recordings.
intervals: false
check_edits: false
ranks_need: all
keep_features: true

name: the alignment demo corpus
synthetic: true
gold: synthetic
credit: >-
  Made with the flite voices slt, rms and awb (Carnegie Mellon University). The times are the schedule that
  flite synthesized from, not labels made by people.

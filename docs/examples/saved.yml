# copysynth export-inputs saved.yml inputs; then write outputs/ from inputs/, on any machine.
corpus: {kind: folder, path: ../../params/demo-corpus/cori}
rate: 16000
systems:
  world: {kind: world}
  saved: {kind: folder, path: "outputs/{recording}_{edit}.wav", edits: [0]}

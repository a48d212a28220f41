name: the demo corpus
synthetic: true
credit: >-
  Made with the Piper text-to-speech voices ljspeech, john and cori (rhasspy/piper-voices). The voices are
  22.05 kHz; ljspeech and cori were given a band of shaped noise above 11 kHz, and john was not.

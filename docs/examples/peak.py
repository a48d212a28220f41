import sys

import soundfile

print(abs(soundfile.read(sys.argv[1])[0]).max())

import sys

import soundfile

audio, rate = soundfile.read(sys.argv[1])
soundfile.write(sys.argv[2], audio, rate, "PCM_U8")

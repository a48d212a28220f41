from copysynth.cli import main

main()

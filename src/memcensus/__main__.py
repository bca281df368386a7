from memcensus.cli import main

main()

from paceline_block_generator.main import main

main()

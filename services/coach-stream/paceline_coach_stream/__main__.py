from paceline_coach_stream.main import main

main()

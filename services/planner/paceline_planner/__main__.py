from paceline_planner.main import main

main()

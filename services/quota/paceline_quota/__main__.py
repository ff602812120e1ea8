from paceline_quota.main import main

main()

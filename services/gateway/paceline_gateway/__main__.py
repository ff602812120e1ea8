from paceline_gateway.main import main

main()

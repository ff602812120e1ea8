"""Dutch."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} is ambitieus: je huidige vorm voorspelt {predicted}. Houd een langzamer tweede "
        "doel achter de hand en test jezelf eerst in een kortere wedstrijd."
    ),
    "warning.goal_unrealistic": (
        "{time} is in de resterende tijd niet haalbaar: je huidige vorm voorspelt {predicted}. "
        "Mik daar ongeveer op of kies een latere wedstrijd."
    ),
    "warning.goal_unsupported": (
        "{time} is meer dan je training tot nu toe rechtvaardigt. Ga voor uitlopen en kies een "
        "tijd als een kortere wedstrijd die bevestigt."
    ),
    "warning.new_runner": (
        "{distance} is te ver als eerste doel wanneer je net begint met hardlopen. Train eerst "
        "voor 5 of 10 km."
    ),
    "warning.weeks_few": (
        "Het schema telt {weeks} weken, terwijl minstens {advised} wordt aangeraden. Kies een "
        "latere of kortere wedstrijd, of ga alleen voor uitlopen."
    ),
    "warning.start_late": (
        "De wedstrijd is over meer dan {weeks} weken, dus het schema begint op {date}. Loop tot "
        "dan rustig en regelmatig."
    ),
    "warning.base_low": (
        "Je loopt {distance} per week en deze wedstrijd vraagt een basis van {advised}. Bouw die "
        "eerst op of kies een kortere wedstrijd."
    ),
    "warning.preparation_long_run": (
        "Je langste loop kan veilig maar tot {distance} groeien, minder dan de aangeraden "
        "{advised}. Neem meer weken of meer tijd, of plan wandelpauzes in de wedstrijd."
    ),
    "warning.preparation_volume": (
        "Je grootste week is {distance}, minder dan de aangeraden {advised}. Start de wedstrijd "
        "rustig, of neem meer weken of meer dagen."
    ),
    "warning.preparation_hours": (
        "Deze ultra vraagt {advised} weken van minstens {hours} uur; het schema heeft er {weeks}. "
        "Voeg rustige wandeltochten toe of kies een latere wedstrijd."
    ),
    "warning.days_few": (
        "Deze wedstrijd vraagt minstens {advised} trainingen per week; jij hebt er {days}. Voeg "
        "als het kan een dag toe, ook al is die kort."
    ),
    "warning.days_no_rest": (
        "Met 7 loopdagen per week blijft er geen rustdag over. Neem er een zodra je moe bent of "
        "pijn hebt."
    ),
    "warning.days_unused": (
        "Sommige weken gebruiken maar {runs} van je {days} dagen, zodat geen loop te kort wordt. "
        "Rust of wandel op de andere dagen."
    ),
    "warning.fitness_assumed": (
        "Je vorm is niet bekend, dus je traint op gevoel en de tijden zijn schattingen. Geef een "
        "recente wedstrijd of je rustige tempo op om tempo's te krijgen."
    ),
    "warning.result_old": (
        "Je uitslag van {date} is ouder dan 6 maanden, dus de tempo's kunnen afwijken. Loop een 5 "
        "km om ze bij te werken."
    ),
    "warning.result_short": (
        "Een voorspelling op basis van {distance} is vaak te snel voor zo'n lange wedstrijd. "
        "Start langzamer of test jezelf in een halve marathon."
    ),
    "warning.injury": (
        "Je noemde een blessure of ziekte, dus de eerste 2 weken bevatten geen zware training. "
        "Raadpleeg een arts voordat je begint en stop bij pijn."
    ),
    "warning.volume_assumed": (
        "Het schema gaat ervan uit dat je al ongeveer {distance} per week loopt. Loop je minder "
        "of helemaal niet, geef dat dan op en vraag het opnieuw aan."
    ),
    "warning.days_adjacent": (
        "Je {days} dagen liggen te dicht bij elkaar voor een zware training naast de lange "
        "duurloop, dus alles is rustig. Zet er één minstens 2 dagen van de lange duurloop."
    ),
}

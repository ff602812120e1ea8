"""German."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} ist ehrgeizig: Deine heutige Form lässt {predicted} erwarten. Halte ein "
        "langsameres zweites Ziel bereit und teste dich vorher in einem kürzeren Rennen."
    ),
    "warning.goal_unrealistic": (
        "{time} ist in der verbleibenden Zeit nicht erreichbar: Deine heutige Form lässt "
        "{predicted} erwarten. Peile etwa das an oder wähle ein späteres Rennen."
    ),
    "warning.goal_unsupported": (
        "{time} ist mehr, als dein bisheriges Training hergibt. Nimm dir das Ankommen vor und "
        "setze eine Zeit, wenn ein kürzeres Rennen sie bestätigt."
    ),
    "warning.new_runner": (
        "{distance} sind als erstes Ziel zu weit, wenn du mit dem Laufen beginnst. Trainiere "
        "zuerst für 5 oder 10 km."
    ),
    "warning.weeks_few": (
        "Der Plan hat {weeks} Wochen, empfohlen sind mindestens {advised}. Wähle ein späteres "
        "oder kürzeres Rennen oder nimm dir nur das Ankommen vor."
    ),
    "warning.start_late": (
        "Bis zum Rennen sind es mehr als {weeks} Wochen, daher beginnt der Plan am {date}. Laufe "
        "bis dahin locker und regelmäßig."
    ),
    "warning.base_low": (
        "Du läufst {distance} pro Woche, dieses Rennen verlangt eine Grundlage von {advised}. "
        "Baue sie zuerst auf oder wähle ein kürzeres Rennen."
    ),
    "warning.preparation_long_run": (
        "Dein längster Lauf kann gefahrlos nur {distance} erreichen, empfohlen sind {advised}. "
        "Plane mehr Wochen oder mehr Zeit ein, oder Gehpausen im Rennen."
    ),
    "warning.preparation_volume": (
        "Deine größte Woche hat {distance}, empfohlen sind {advised}. Beginne das Rennen langsam "
        "oder plane mehr Wochen oder Tage ein."
    ),
    "warning.preparation_hours": (
        "Dieser Ultra verlangt {advised} Wochen mit mindestens {hours} Stunden; der Plan hat "
        "{weeks}. Ergänze lockeres Wandern oder wähle ein späteres Rennen."
    ),
    "warning.days_few": (
        "Dieses Rennen verlangt mindestens {advised} Läufe pro Woche; du hast {days}. Nimm "
        "möglichst einen Tag dazu, auch einen kurzen."
    ),
    "warning.days_no_rest": (
        "Bei 7 Lauftagen pro Woche bleibt kein Ruhetag. Nimm dir einen, sobald du müde bist oder "
        "etwas schmerzt."
    ),
    "warning.days_unused": (
        "Manche Wochen nutzen nur {runs} deiner {days} Tage, damit kein Lauf zu kurz wird. Ruhe "
        "dich an den anderen aus oder geh spazieren."
    ),
    "warning.fitness_assumed": (
        "Deine Form ist nicht bekannt, daher läufst du nach Gefühl und die Zeiten sind geschätzt. "
        "Gib ein aktuelles Rennen oder dein lockeres Tempo an, um Tempovorgaben zu erhalten."
    ),
    "warning.result_old": (
        "Dein Ergebnis vom {date} ist älter als 6 Monate, die Tempovorgaben können daher "
        "abweichen. Laufe 5 km auf Zeit, um sie zu erneuern."
    ),
    "warning.result_short": (
        "Eine Prognose aus {distance} ist für ein so langes Rennen oft zu schnell. Beginne "
        "langsamer oder teste dich in einem Halbmarathon."
    ),
    "warning.injury": (
        "Du hast eine Verletzung oder Krankheit genannt, daher bleiben die ersten 2 Wochen ohne "
        "harte Läufe. Hole vor dem Start ärztlichen Rat ein und höre bei Schmerzen auf."
    ),
    "warning.volume_assumed": (
        "Der Plan setzt voraus, dass du schon etwa {distance} pro Woche läufst. Läufst du "
        "weniger oder gar nicht, gib das an und fordere ihn neu an."
    ),
    "warning.days_adjacent": (
        "Deine {days} Tage liegen zu dicht für eine harte Einheit neben dem langen Lauf, daher "
        "sind alle Läufe locker. Lege einen mindestens 2 Tage vom langen Lauf weg."
    ),
}

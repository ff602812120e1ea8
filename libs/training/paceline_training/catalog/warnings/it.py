"""Italian."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} è ambizioso: la tua forma attuale prevede {predicted}. Tieni un secondo obiettivo "
        "più lento e mettiti prima alla prova in una gara più corta."
    ),
    "warning.goal_unrealistic": (
        "{time} è fuori portata nel tempo che resta: la tua forma attuale prevede {predicted}. "
        "Punta a un tempo simile o scegli una gara più avanti."
    ),
    "warning.goal_unsupported": (
        "{time} va oltre ciò che il tuo allenamento finora consente. Punta ad arrivare e fissa un "
        "tempo quando una gara più corta lo confermerà."
    ),
    "warning.new_runner": (
        "{distance} sono troppi come primo obiettivo per chi inizia a correre. Prepara prima una "
        "5 km o una 10 km."
    ),
    "warning.weeks_few": (
        "Il piano ha {weeks} settimane, ma ne sono consigliate almeno {advised}. Scegli una gara "
        "più avanti o più corta, oppure punta solo ad arrivare."
    ),
    "warning.start_late": (
        "Alla gara mancano più di {weeks} settimane, quindi il piano inizia il {date}. Fino ad "
        "allora corri piano e con regolarità."
    ),
    "warning.base_low": (
        "Corri {distance} a settimana e questa gara richiede una base di {advised}. Raggiungila "
        "prima o scegli una gara più corta."
    ),
    "warning.preparation_long_run": (
        "Il tuo lungo può arrivare in sicurezza solo a {distance}, meno dei {advised} "
        "consigliati. Concediti più settimane o più tempo, oppure prevedi tratti di cammino in "
        "gara."
    ),
    "warning.preparation_volume": (
        "La tua settimana più alta è di {distance}, meno dei {advised} consigliati. Parti piano "
        "in gara, oppure concediti più settimane o più giorni."
    ),
    "warning.preparation_hours": (
        "Questa ultra richiede {advised} settimane di almeno {hours} ore; il piano ne ha {weeks}. "
        "Aggiungi escursioni facili o scegli una gara più avanti."
    ),
    "warning.days_few": (
        "Questa gara richiede almeno {advised} uscite a settimana; tu ne hai {days}. Se puoi "
        "aggiungi un giorno, anche breve."
    ),
    "warning.days_no_rest": (
        "Correre 7 giorni su 7 non lascia riposo. Prenditi un giorno quando senti stanchezza o "
        "dolore."
    ),
    "warning.days_unused": (
        "Alcune settimane usano solo {runs} dei tuoi {days} giorni, perché nessuna uscita sia "
        "troppo corta. Negli altri riposa o cammina."
    ),
    "warning.fitness_assumed": (
        "La tua forma non è nota, quindi le sedute vanno a sensazione e i tempi sono stimati. "
        "Indica una gara recente o il tuo ritmo lento per avere i ritmi."
    ),
    "warning.result_old": (
        "Il tuo risultato del {date} ha più di 6 mesi e i ritmi potrebbero non essere giusti. "
        "Corri una 5 km per aggiornarli."
    ),
    "warning.result_short": (
        "Una previsione basata su {distance} è spesso troppo veloce per una gara così lunga. "
        "Parti più piano o mettiti alla prova in una mezza maratona."
    ),
    "warning.injury": (
        "Hai segnalato un infortunio o una malattia, quindi le prime 2 settimane sono senza "
        "intensità. Consulta un medico prima di iniziare e fermati se senti dolore."
    ),
    "warning.volume_assumed": (
        "Il piano presume che tu corra già circa {distance} a settimana. Se corri meno, o per "
        "niente, indicalo e richiedilo di nuovo."
    ),
    "warning.days_adjacent": (
        "I tuoi {days} giorni sono troppo vicini per una seduta dura oltre al lungo, quindi "
        "tutte le corse sono facili. Spostane uno ad almeno 2 giorni dal lungo."
    ),
}

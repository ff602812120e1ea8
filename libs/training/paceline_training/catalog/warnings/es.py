"""Spanish."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} es ambicioso: tu forma actual predice {predicted}. Ten un segundo objetivo más "
        "lento y pruébate antes en una carrera más corta."
    ),
    "warning.goal_unrealistic": (
        "{time} está fuera de tu alcance en el tiempo que queda: tu forma actual predice "
        "{predicted}. Apunta a algo parecido o elige una carrera posterior."
    ),
    "warning.goal_unsupported": (
        "{time} es más de lo que respalda tu entrenamiento hasta ahora. Proponte terminar y fija "
        "un tiempo cuando una carrera más corta lo confirme."
    ),
    "warning.new_runner": (
        "{distance} es demasiado como primer objetivo si empiezas a correr. Prepara antes un 5K o "
        "un 10K."
    ),
    "warning.weeks_few": (
        "El plan tiene {weeks} semanas y se aconsejan al menos {advised}. Elige una carrera "
        "posterior o más corta, o proponte solo terminar."
    ),
    "warning.start_late": (
        "Faltan más de {weeks} semanas para la carrera, así que el plan empieza el {date}. Hasta "
        "entonces, corre suave y con regularidad."
    ),
    "warning.base_low": (
        "Corres {distance} por semana y esta carrera pide una base de {advised}. Alcánzala "
        "primero o elige una carrera más corta."
    ),
    "warning.preparation_long_run": (
        "Tu tirada más larga solo puede llegar con seguridad a {distance}, menos de los {advised} "
        "aconsejados. Date más semanas o más tiempo, o planea tramos andando en la carrera."
    ),
    "warning.preparation_volume": (
        "Tu semana más alta es de {distance}, menos de los {advised} aconsejados. Sal despacio en "
        "la carrera, o date más semanas o más días."
    ),
    "warning.preparation_hours": (
        "Este ultra pide {advised} semanas de al menos {hours} horas; el plan tiene {weeks}. "
        "Añade senderismo suave o elige una carrera posterior."
    ),
    "warning.days_few": (
        "Esta carrera pide al menos {advised} salidas por semana; tienes {days}. Añade un día si "
        "puedes, aunque sea corto."
    ),
    "warning.days_no_rest": (
        "Correr 7 días por semana no deja descanso. Tómate un día siempre que notes cansancio o "
        "dolor."
    ),
    "warning.days_unused": (
        "Algunas semanas usan solo {runs} de tus {days} días, para que ninguna salida sea "
        "demasiado corta. Descansa o camina los demás."
    ),
    "warning.fitness_assumed": (
        "No se conoce tu forma, así que las sesiones van por sensaciones y sus tiempos son "
        "estimados. Indica una carrera reciente o tu ritmo suave para obtener ritmos."
    ),
    "warning.result_old": (
        "Tu resultado del {date} tiene más de 6 meses y los ritmos pueden no ajustarse. Corre un "
        "5K para actualizarlos."
    ),
    "warning.result_short": (
        "Una predicción a partir de {distance} suele ser demasiado rápida para una carrera tan "
        "larga. Sal más despacio o pruébate en una media maratón."
    ),
    "warning.injury": (
        "Has mencionado una lesión o enfermedad, así que las 2 primeras semanas no tienen "
        "intensidad. Consulta a un profesional sanitario antes de empezar y para si duele."
    ),
    "warning.volume_assumed": (
        "El plan supone que ya corres unos {distance} por semana. Si corres menos, o nada, "
        "indícalo y pídelo de nuevo."
    ),
    "warning.days_adjacent": (
        "Tus {days} días están demasiado juntos para una sesión dura además de la tirada larga, "
        "así que todo es suave. Separa uno al menos 2 días de la tirada larga."
    ),
}

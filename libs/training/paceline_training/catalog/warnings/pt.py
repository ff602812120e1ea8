"""Portuguese."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} é ambicioso: sua forma atual prevê {predicted}. Tenha uma segunda meta mais lenta "
        "e teste-se antes em uma prova mais curta."
    ),
    "warning.goal_unrealistic": (
        "{time} está fora de alcance no tempo que resta: sua forma atual prevê {predicted}. Mire "
        "perto disso ou escolha uma prova mais adiante."
    ),
    "warning.goal_unsupported": (
        "{time} é mais do que seu treino até agora sustenta. Busque terminar e defina um tempo "
        "quando uma prova mais curta o confirmar."
    ),
    "warning.new_runner": (
        "{distance} é demais como primeira meta para quem está começando a correr. Treine antes "
        "para 5 km ou 10 km."
    ),
    "warning.weeks_few": (
        "O plano tem {weeks} semanas, e o recomendado são pelo menos {advised}. Escolha uma prova "
        "mais adiante ou mais curta, ou busque apenas terminar."
    ),
    "warning.start_late": (
        "Faltam mais de {weeks} semanas para a prova, então o plano começa em {date}. Até lá, "
        "corra leve e com regularidade."
    ),
    "warning.base_low": (
        "Você corre {distance} por semana, e esta prova pede uma base de {advised}. Chegue lá "
        "primeiro ou escolha uma prova mais curta."
    ),
    "warning.preparation_long_run": (
        "Seu treino mais longo só pode chegar com segurança a {distance}, abaixo dos {advised} "
        "recomendados. Reserve mais semanas ou mais tempo, ou planeje pausas de caminhada na "
        "prova."
    ),
    "warning.preparation_volume": (
        "Sua maior semana tem {distance}, abaixo dos {advised} recomendados. Largue devagar, ou "
        "reserve mais semanas ou mais dias."
    ),
    "warning.preparation_hours": (
        "Esta ultra pede {advised} semanas de pelo menos {hours} horas; o plano tem {weeks}. "
        "Acrescente caminhadas leves ou escolha uma prova mais adiante."
    ),
    "warning.days_few": (
        "Esta prova pede pelo menos {advised} corridas por semana; você tem {days}. Acrescente um "
        "dia se puder, mesmo que curto."
    ),
    "warning.days_no_rest": (
        "Correr 7 dias por semana não deixa descanso. Tire um dia sempre que sentir cansaço ou dor."
    ),
    "warning.days_unused": (
        "Algumas semanas usam só {runs} dos seus {days} dias, para que nenhuma corrida fique "
        "curta demais. Descanse ou caminhe nos outros."
    ),
    "warning.fitness_assumed": (
        "Sua forma não é conhecida, então os treinos vão pelo esforço e os tempos são estimados. "
        "Informe uma prova recente ou seu ritmo leve para receber ritmos."
    ),
    "warning.result_old": (
        "Seu resultado de {date} tem mais de 6 meses, e os ritmos podem estar defasados. Corra 5 "
        "km para atualizá-los."
    ),
    "warning.result_short": (
        "Uma previsão a partir de {distance} costuma ser rápida demais para uma prova tão longa. "
        "Largue mais devagar ou teste-se em uma meia maratona."
    ),
    "warning.injury": (
        "Você mencionou uma lesão ou doença, então as 2 primeiras semanas não têm treino forte. "
        "Consulte um profissional de saúde antes de começar e pare se doer."
    ),
    "warning.volume_assumed": (
        "O plano supõe que você já corre cerca de {distance} por semana. Se corre menos, ou "
        "nada, informe isso e peça o plano de novo."
    ),
    "warning.days_adjacent": (
        "Seus {days} dias são próximos demais para um treino forte além do longo, então todos "
        "são leves. Afaste um deles pelo menos 2 dias do treino longo."
    ),
}

"""French."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} est ambitieux : votre forme actuelle prédit {predicted}. Gardez un second "
        "objectif plus lent et testez-vous d'abord sur une course plus courte."
    ),
    "warning.goal_unrealistic": (
        "{time} est hors de portée dans le temps restant : votre forme actuelle prédit "
        "{predicted}. Visez un temps proche, ou choisissez une course plus tardive."
    ),
    "warning.goal_unsupported": (
        "{time} dépasse ce que votre entraînement permet à ce jour. Visez l'arrivée, et fixez un "
        "temps quand une course plus courte le confirmera."
    ),
    "warning.new_runner": (
        "{distance}, c'est trop pour un premier objectif quand on débute. Préparez d'abord un 5 "
        "km ou un 10 km."
    ),
    "warning.weeks_few": (
        "Le plan compte {weeks} semaines, alors qu'il en faudrait au moins {advised}. Choisissez "
        "une course plus tardive ou plus courte, ou visez seulement l'arrivée."
    ),
    "warning.start_late": (
        "La course est dans plus de {weeks} semaines : le plan commence donc le {date}. D'ici là, "
        "courez tranquillement et régulièrement."
    ),
    "warning.base_low": (
        "Vous courez {distance} par semaine, et cette course demande une base de {advised}. "
        "Atteignez-la d'abord, ou choisissez une course plus courte."
    ),
    "warning.preparation_long_run": (
        "Votre plus longue sortie ne peut atteindre sans risque que {distance}, au lieu des "
        "{advised} conseillés. Prévoyez plus de semaines ou de temps, ou des pauses marchées en "
        "course."
    ),
    "warning.preparation_volume": (
        "Votre plus grosse semaine fait {distance}, au lieu des {advised} conseillés. Partez "
        "lentement le jour de la course, ou prévoyez plus de semaines ou de jours."
    ),
    "warning.preparation_hours": (
        "Cet ultra demande {advised} semaines d'au moins {hours} heures ; le plan en compte "
        "{weeks}. Ajoutez de la randonnée facile, ou choisissez une course plus tardive."
    ),
    "warning.days_few": (
        "Cette course demande au moins {advised} sorties par semaine ; vous en avez {days}. "
        "Ajoutez un jour si possible, même court."
    ),
    "warning.days_no_rest": (
        "Courir 7 jours sur 7 ne laisse aucun repos. Prenez un jour dès que vous sentez fatigue "
        "ou douleur."
    ),
    "warning.days_unused": (
        "Certaines semaines n'utilisent que {runs} de vos {days} jours, pour qu'aucune sortie ne "
        "soit trop courte. Reposez-vous ou marchez les autres jours."
    ),
    "warning.fitness_assumed": (
        "Votre forme n'est pas connue : les séances se font aux sensations et leurs durées sont "
        "estimées. Indiquez une course récente ou votre allure de footing pour obtenir des "
        "allures."
    ),
    "warning.result_old": (
        "Votre résultat du {date} a plus de 6 mois : les allures peuvent être faussées. Courez un "
        "5 km pour les actualiser."
    ),
    "warning.result_short": (
        "Une prédiction tirée de {distance} est souvent trop rapide pour une course aussi longue. "
        "Partez plus lentement, ou testez-vous sur un semi-marathon."
    ),
    "warning.injury": (
        "Vous avez signalé une blessure ou une maladie : les 2 premières semaines sont sans "
        "intensité. Consultez un professionnel de santé avant de commencer, et arrêtez en cas de "
        "douleur."
    ),
    "warning.volume_assumed": (
        "Le plan suppose que vous courez déjà environ {distance} par semaine. Si vous courez "
        "moins, ou pas du tout, indiquez-le et redemandez-le."
    ),
    "warning.days_adjacent": (
        "Vos {days} jours sont trop rapprochés pour une séance dure en plus de la sortie longue "
        ": tout se court en aisance. Placez-en un à 2 jours au moins de la sortie longue."
    ),
}

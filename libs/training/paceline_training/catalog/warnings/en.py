"""English: the source of the other languages."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time} is ambitious: today's fitness predicts {predicted}. Keep a slower second goal, "
        "and test yourself in a shorter race first."
    ),
    "warning.goal_unrealistic": (
        "{time} is out of reach in the time left: today's fitness predicts {predicted}. Aim near "
        "that, or choose a later race."
    ),
    "warning.goal_unsupported": (
        "{time} is more than your training so far supports. Aim to finish, and set a time once a "
        "shorter race backs it up."
    ),
    "warning.new_runner": (
        "{distance} is too far for a first goal when you are new to running. Train for a 5K or "
        "10K first."
    ),
    "warning.weeks_few": (
        "The plan has {weeks} weeks, where at least {advised} are advised. Choose a later or "
        "shorter race, or aim only to finish."
    ),
    "warning.start_late": (
        "The race is more than {weeks} weeks away, so the plan starts on {date}. Until then, run "
        "easily and regularly."
    ),
    "warning.base_low": (
        "You run {distance} a week, and this race calls for a base of {advised}. Build up to that "
        "first, or choose a shorter race."
    ),
    "warning.preparation_long_run": (
        "Your longest run can safely reach only {distance}, short of the {advised} advised. Allow "
        "more weeks or more time, or plan walk breaks in the race."
    ),
    "warning.preparation_volume": (
        "Your biggest week is {distance}, short of the {advised} advised. Start the race slowly, "
        "or allow more weeks or more days."
    ),
    "warning.preparation_hours": (
        "This ultra calls for {advised} weeks of at least {hours} hours; the plan has {weeks}. "
        "Add easy hiking, or choose a later race."
    ),
    "warning.days_few": (
        "This race calls for at least {advised} runs a week; you have {days}. Add a day if you "
        "can, even a short one."
    ),
    "warning.days_no_rest": (
        "Running 7 days a week leaves no rest day. Take one whenever you feel tired or sore."
    ),
    "warning.days_unused": (
        "Some weeks use only {runs} of your {days} days, so that no run is too short to help. "
        "Rest or walk on the others."
    ),
    "warning.fitness_assumed": (
        "Your fitness is not known, so sessions go by effort and their times are estimates. Give "
        "a recent race or your easy pace to get paces."
    ),
    "warning.result_old": (
        "Your race result of {date} is over 6 months old, so the paces may be off. Run a 5K to "
        "update them."
    ),
    "warning.result_short": (
        "A prediction from {distance} is often too fast for a race this long. Start slower, or "
        "test yourself in a half marathon."
    ),
    "warning.injury": (
        "You mentioned an injury or illness, so the first 2 weeks have no hard running. See a "
        "clinician before you start, and stop if it hurts."
    ),
    "warning.volume_assumed": (
        "The plan assumes that you already run about {distance} a week. If you run less, or not "
        "at all, say so and ask for it again."
    ),
    "warning.days_adjacent": (
        "Your {days} days are too close together for a hard run beside the long one, so all runs "
        "are easy. Move one at least 2 days from the long run."
    ),
}

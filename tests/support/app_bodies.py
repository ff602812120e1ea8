"""Full-size request bodies for the AI routes, as the iOS app sends them.

Each function returns a fresh body, the same every time; keywords replace its top-level fields.
Like the app's, they hold fields that Paceline does not know.
"""

from datetime import UTC, datetime, timedelta, timezone

NOW = datetime(2026, 10, 14, 9, 30, tzinfo=UTC)
"""A Wednesday: the moment from which the dates in the bodies are counted."""

_PARIS = timezone(timedelta(hours=2))
_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_KINDS = (("easy", 8, 350, 142), ("tempo", 10, 305, 163), ("long", 18, 360, 148))


def run(number=0, *, now=NOW, **changes):
    """Run 0 was yesterday, and each one after it two days earlier."""
    intent, km, pace, pulse = _KINDS[number % 3]
    start = (now - timedelta(days=1 + 2 * number)).astimezone(_PARIS).replace(hour=7, minute=15)
    return {
        "id": f"5D3C0A52-7E1B-4C58-9A44-{number:012d}",
        "date": start.isoformat(timespec="seconds"),
        "duration": km * pace,
        "distance": km * 1000,
        "calories": km * 68.4,
        "pace": pace / 60,
        "minPace": (pace - 40) / 60,
        "speed": 3600 / pace,
        "strideLength": 1.08,
        "vo2Max": round(51.2 - number * 0.02, 2),
        "elevationGain": km * 7.5,
        "verticalOscillation": 8.9,
        "effort": 5,
        "effortSource": "apple_estimated",
        "temperatureCelsius": 11.5,
        "humidityPercent": 78,
        "pausedSeconds": 24,
        "cadence": 172,
        "runningPower": 248,
        "groundContactTime": 251,
        "heartRate": {"avg": pulse, "min": 96, "max": pulse + 17},
        "isIndoor": False,
        "sourceName": "Apple Watch",
        "splits": [
            {
                "kilometer": at,
                "pace": f"{pace // 60}'{pace % 60:02}\"",
                "time": f"{pace // 60}:{pace % 60:02}",
                "distanceMeters": 1000,
                "heartRate": pulse - 4 + at * 0.5,
                "power": 246.5,
                "elevationGain": 7.5,
                "elevationLoss": 6.8,
            }
            for at in range(1, km + 1)
        ],
        "intervals": [
            {"index": at, "type": kind, "duration": 600, "distance": 1800, "pace": 5.55}
            for at, kind in enumerate(("warmup", "work", "cooldown") if intent == "tempo" else ())
        ],
        "feedback": {"effort": 5, "intent": intent, "legs": "normal", "goalAchieved": "yes"},
        "evidence": {
            "heartRateCoverage": 0.98,
            "zones": [{"zone": zone, "seconds": 300 * zone} for zone in range(1, 6)],
        },
        "execution": {"paceVariation": 0.031, "halves": {"first": 5.86, "second": 5.79}},
        "mobility": {"walkingAsymmetry": 1.2, "doubleSupport": 27.4},
    } | changes


def recovery(*, now=NOW, **changes):
    nights = [
        {"date": f"{now - timedelta(days=ago):%Y-%m-%d}", "median": 58 + ago % 7, "sampleCount": 41}
        for ago in range(29)
    ]
    return {
        "date": f"{now:%Y-%m-%d}",
        "restingHeartRate": 49,
        "hrv": 68.4,
        "walkingHeartRate": 88,
        "respiratoryRate": 14.2,
        "oxygenSaturation": 97,
        "sleepData": {
            "totalDuration": 27_900,
            "efficiency": 91.5,
            "deepDuration": 4_500,
            "remDuration": 6_300,
        },
        "rmssd": {
            "currentNight": nights[0],
            "nights": nights,
            "baselineMedian": 61,
            "baselineNights": 28,
            "recentMedian": 60.5,
            "recentNights": 7,
            "source": "Apple Watch",
        },
    } | changes


def baseline(**changes):
    return {
        "dataPointCount": 45,
        "isReliable": True,
        "restingHeartRateAverage": 51,
        "restingHeartRateStdDev": 2.5,
        "hrvAverage": 62,
        "hrvStdDev": 8,
        "respiratoryRateAverage": 14.4,
        "respiratoryRateStdDev": 0.6,
        "sleepDurationAverage": 26_400,
        "sleepEfficiencyAverage": 90,
        "deepSleepPercentageAverage": 15,
        "remSleepPercentageAverage": 22,
    } | changes


def profile(**changes):
    return {
        "age": 38,
        "sex": "Female",
        "bodyMass": 61.3,
        "bodyFatPercentage": 22,
        "exerciseTime": 12,
        "cyclingDistance": 24_000,
        "swimmingDistance": 0,
    } | changes


def recent(count=15, *, now=NOW):
    runs = [run(number, now=now) for number in range(count)]
    metres, seconds = (sum(each[key] for each in runs) for key in ("distance", "duration"))
    return {
        "workouts": runs,
        "totalDistance": metres,
        "totalDuration": seconds,
        "totalCalories": sum(each["calories"] for each in runs),
        "avgPace": seconds / 60 / (metres / 1000) if runs else 0,
        "weeklyVolumeChange": 6.5,
        "daysSinceLastWorkout": 1,
    }


def _planned(name, kind, km):
    return {
        "name": name,
        "type": kind,
        "intensity": "hard" if kind == "tempo" else "easy",
        "description": "Settle into an even rhythm and finish with something left.",
        "targetDistanceM": km * 1000,
        "targetDurationS": km * 345,
        "targetPace": "5:45",
        "steps": [
            {"type": "warmup", "description": "Start gently.", "durationS": 600},
            {"type": "work", "description": "Hold it.", "distanceM": 5000, "targetPace": "5:45"},
            {"type": "cooldown", "description": "Ease down.", "durationS": 300},
        ],
    }


def training_plan(*, now=NOW, **changes):
    """Sixteen weeks, of which the sixth began two days ago."""
    start = (now - timedelta(weeks=5, days=2)).date()
    sessions = {
        "monday": ("Easy run", "easy_run", 7),
        "wednesday": ("Tempo run", "tempo", 10),
        "friday": ("Easy run", "easy_run", 8),
        "sunday": ("Long run", "long_run", 20),
    }
    weeks = [
        {
            "weekNumber": number,
            "phase": ("base", "build", "peak", "taper")[(number - 1) // 4],
            "volumeKm": 45,
            "notes": "Keep the easy days really easy.",
            "days": [
                {
                    "dayOfWeek": day,
                    "isRestDay": day not in sessions,
                    "isCompleted": number < 6 and day in sessions,
                    "autoMatched": number < 6,
                }
                | ({"workout": _planned(*sessions[day])} if day in sessions else {})
                for day in _DAYS
            ],
        }
        for number in range(1, 17)
    ]
    return {
        "raceName": "Winter Marathon",
        "raceType": "marathon",
        "raceDistanceKm": 42.195,
        "targetDate": str(start + timedelta(days=111)),
        "daysRemaining": 74,
        "fitnessLevel": "intermediate",
        "targetTimeSeconds": 13_500,
        "preferredDays": list(sessions),
        "injury": "Left Achilles gets tight after hills",
        "planName": "Marathon in 16 weeks",
        "planGoal": "Finish in 3:45",
        "planStartDate": str(start),
        "totalWeeks": 16,
        "currentWeekNumber": 6,
        "currentPhase": "build",
        "completedWorkouts": 20,
        "totalPlannedWorkouts": 64,
        "completionRate": 0.3125,
        "lastAdaptationDate": f"{now - timedelta(days=9):%Y-%m-%dT%H:%M:%SZ}",
        "adaptationAssessment": "On track; the long runs were a little fast.",
        "todaySession": _planned(*sessions["wednesday"]),
        "weeks": weeks,
    } | changes


def summary(sentences=30):
    return " ".join(
        f"In stretch {number} the runner held about {30 + number} km a week at a steady pulse."
        for number in range(sentences)
    )


def data(*, now=NOW, **changes):
    return {
        "workout": run(1, now=now),
        "recovery": recovery(now=now),
        "profile": profile(),
        "baseline": baseline(),
        "recentWorkouts": recent(now=now),
        "historicalSummary": summary(),
        "trainingPlan": training_plan(now=now),
    } | changes


def coach_body(**changes):
    return {"userQuestion": "How is my training going?", "language": "en", "data": data()} | changes


def chat_body(**changes):
    return {
        "prompt": "Review my week: 4 runs, 44 km, longest 18 km.",
        "systemPrompt": f"You review a runner's week. Their history: {summary()}",
        "requestType": "MODERATE",
        "stream": False,
    } | changes


def chat_v2_body(**changes):
    return coach_body(promptType="workout_coach", requestType="COMPLEX") | changes


def workout_body(**changes):
    context = {"avgPace": 5.75, "vo2Max": 51.2, "recentWorkouts": 15, "fitnessLevel": "advanced"}
    wish = "6 x 800 m at 4:30 with 2 min of jogging"
    return {"userQuestion": wish, "language": "en", "userContext": context} | changes


def suggestion_body(**changes):
    known = {"recentWorkouts": recent(), "profile": {"age": 38}, "historicalSummary": summary()}
    return {
        "promptType": "workout_suggestion",
        "requestType": "SMART_SUGGESTION",
        "userQuestion": "Suggest my next workout",
        "language": "en",
        "data": known,
    } | changes


def readiness_body(**changes):
    runs = [
        {
            "date": each["date"],
            "distanceMeters": each["distance"],
            "durationSeconds": each["duration"],
            "hoursAgo": 28.25 + 48 * number,
            "avgHeartRate": each["heartRate"]["avg"],
            "maxHeartRate": each["heartRate"]["max"],
            "pace": each["pace"],
        }
        for number, each in enumerate(map(run, range(4)))
    ]
    today = {"steps": 3120, "activeCalories": 142.5, "exerciseMinutes": 12, "effortScore": 18}
    return {
        "recovery": recovery(),
        "baseline": baseline(),
        "dailyActivity": today,
        "cardiacLoad": {"score": 11.4, "status": "maintaining"},
        "recentWorkouts": runs,
        "language": "en",
        "noSleepMode": False,
    } | changes


def batch_body(index=0, *, count=100, **changes):
    return {
        "workouts": [run(index * count + number) for number in range(count)],
        "batchIndex": index,
        "language": "en",
        "requestType": "BATCH_PROCESSING",
    } | changes


def consolidation_body(**changes):
    return {
        "batchSummaries": [summary(40), summary(35), summary(20)],
        "totalWorkouts": 265,
        "language": "en",
        "profile": profile(),
        "requestType": "MODERATE",
    } | changes


BODIES = {
    "/api/agent/chat": coach_body,
    "/api/chat": chat_body,
    "/api/chat/v2": chat_v2_body,
    "/api/generate-workout": workout_body,
    "/api/workout/smart-suggestion": suggestion_body,
    "/api/daily-readiness": readiness_body,
    "/api/analyze-history/batch": batch_body,
    "/api/analyze-history/consolidate": consolidation_body,
}

"""A runner lives through a 16-week season on a moved clock, with the planner's own use cases."""

from dataclasses import replace
from datetime import datetime, time, timedelta
from uuid import uuid4
from zoneinfo import ZoneInfo

import pytest
from prometheus_client import REGISTRY
from sqlalchemy import func, select, update

from paceline_block_generator.leases import Leases
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.worker import BlockWorker
from paceline_contracts.activities import RunFigures
from paceline_contracts.messages.events import BlockRequested
from paceline_contracts.rpc import training_log as rpc
from paceline_failover.failover import Failover
from paceline_planner import jobs
from paceline_planner.progress import Completer
from paceline_planner.settings import PlannerSettings
from paceline_planner.training_log import activities, maintenance, plans
from paceline_planner.training_log.adaptations import Adapter
from paceline_planner.training_log.context import TrainingLog
from paceline_planner.training_log.maintenance import review_due_runners
from paceline_quota import app as quota_service
from paceline_quota.settings import QuotaSettings
from paceline_runtime.messaging.bus import Bus, connect_once
from paceline_store.tables.columns import seconds_from_now
from paceline_store.tables.plans import blocks
from paceline_store.tables.plans import jobs as jobs_table
from paceline_store.tables.quota import admissions
from paceline_store.tables.training_log import runners
from paceline_training.check import Runner, check_plan
from tests.properties import revisions
from tests.support.commands import accept_plan, new_caller

ZONE = ZoneInfo("Pacific/Auckland")
MON, TUE, WED, THU, FRI, SAT, SUN = range(7)
# A job is accepted by the real clock, so the season begins on a Monday that is still to come.
TODAY = datetime.now(ZONE).date()
START = TODAY + timedelta(days=14 - TODAY.weekday())


def day(week, weekday=MON):
    return START + timedelta(weeks=week - 1, days=weekday)


ILLNESS = day(4), day(5, SUN)
HOLIDAY = day(9), day(9, SUN)
TUNE_UP = day(12, SAT)
RACE_DAY = day(16, SUN)
REQUEST = {
    "raceType": "half_marathon",
    "startDate": START,
    "targetDate": RACE_DAY,
    "fitnessLevel": "intermediate",
    "language": "en",
    "preferredDays": [3, 5, 7, 1],
    "longRunDay": 1,
    "currentWeeklyVolumeKm": 35,
    "longestRecentRunKm": 14,
    "recentRace": {"distanceMeters": 10_000, "timeSeconds": 50 * 60},
    "otherRaces": [{"date": TUNE_UP, "distanceKm": 10}],
    "save": True,
}


class Season:
    """The runner's app, the planner's periodic review and a generator, on one clock."""

    def __init__(self, settings, db, bus):
        self.db, self.caller = db, new_caller()
        self.log = TrainingLog(PlannerSettings(**dict(settings)), db, clock=lambda: self.now)
        self.adapter = Adapter(self.log, bus)
        own = GeneratorSettings(**dict(settings))
        self.worker = BlockWorker(own, db, Failover(own, db, None, {}), Leases(db, 30))
        self.set_clock(START, hour=0)
        # The plan just before and just after each adaptation.
        self.adaptations = []

    def set_clock(self, on, *, hour):
        self.now = datetime.combine(on, time(hour), ZONE)

    async def load(self):
        return await self.log.load(self.db, self.caller)

    async def begin(self):
        profile = {"timeZone": ZONE.key, "autoAdapt": True}
        await plans.change_profile(self.log, rpc.Change(caller=self.caller, changes=profile))
        async with self.db.begin() as tx:
            await jobs.accept_jobs(tx, [accept_plan(self.caller.user_hash, REQUEST)], max_backlog=9)
        await self._write_blocks()

    async def review(self):
        """Lets the review that is scheduled fall due, and completes the job that it may start."""
        mine = update(runners).filter_by(user_hash=self.caller.user_hash)
        scheduled = mine.where(runners.c.due_at.is_not(None))
        await self.db.execute(scheduled.values(due_at=seconds_from_now(-1)))
        await review_due_runners(self.log, self.adapter)
        if await self._released_blocks():
            # A second review, while the job runs, must not start another.
            await self.db.execute(scheduled.values(due_at=seconds_from_now(-1)))
            await review_due_runners(self.log, self.adapter)
            old = await self.load()
            await self._write_blocks()
            self.adaptations.append((old, await self.load()))

    async def run_todays_workouts(self):
        today = await plans.read_today(self.log, rpc.RunnerRequest(caller=self.caller))
        for workout in (each.workout for each in today.workouts):
            # The tune-up is four minutes faster than the race in the request.
            metres = 10_000 if workout.is_tune_up else workout.target_distance
            seconds = 46 * 60 if workout.is_tune_up else workout.target_duration
            run = RunFigures(
                start_time=self.now, distance_meters=metres, duration_seconds=seconds, source="json"
            )
            adding = rpc.AddActivities(caller=self.caller, activities=[run])
            await activities.add_activities(self.log, adding)
            if workout.type == "long_run":
                await self.mark(workout.id, felt="right")
        return [each.workout.id for each in today.workouts]

    async def mark(self, workout_id, **changes):
        marking = rpc.MarkWorkout(caller=self.caller, workout_id=workout_id, changes=changes)
        await plans.mark_workout(self.log, marking)

    async def announce_holiday(self):
        changes = {"unavailable": [{"from": str(HOLIDAY[0]), "to": str(HOLIDAY[1])}]}
        asking = rpc.AdaptSavedPlan(caller=self.caller, trace_id=uuid4(), changes=changes)
        await self.adapter.adapt_on_request(asking)

    async def count(self, table):
        mine = select(func.count()).select_from(table).filter_by(user_hash=self.caller.user_hash)
        return (await self.db.execute(mine)).scalar()

    async def _released_blocks(self):
        rows = await self.db.execute(select(blocks).filter_by(state="released"))
        return [BlockRequested(generation_id=row.generation_id, block=row.number) for row in rows]

    async def _write_blocks(self):
        while events := await self._released_blocks():
            await self.worker.write_block(await self.worker.claim_block(events[0]))
            await Completer(self.db).advance_generation(events[0].generation_id)


@pytest.fixture
async def season(settings, db):
    quota = quota_service.lifespan(QuotaSettings(**dict(settings)))
    async with quota, connect_once(settings) as client:
        yield Season(settings, db, Bus(client))


@pytest.mark.slow
async def test_a_season_with_an_illness_a_holiday_and_a_tune_up_is_adapted_safely(season):
    await season.begin()
    first = (await season.load()).state
    skipped_run = next(each for each in first.workouts if each.date == day(14, SUN))
    await season.mark(skipped_run.id, status="skipped")

    run = []
    for today in (START + timedelta(days=count) for count in range(16 * 7)):
        season.set_clock(today, hour=4)
        await season.review()
        season.set_clock(today, hour=18)
        if today == day(7, WED):
            await season.announce_holiday()
            await season.review()
        stays_in = ILLNESS[0] <= today <= ILLNESS[1] or today == skipped_run.date
        if not stays_in and (ids := await season.run_todays_workouts()):
            run += ids
            await season.review()

    assert [(new.training.today, new.revision, new.reason) for _, new in season.adaptations] == [
        (day(5, MON), 2, "missed_training"),
        (day(6, TUE), 3, "returned"),
        (day(7, WED), 4, "requested"),
        (TUNE_UP, 5, "new_fitness"),
    ]
    # No other day cost anything: the first plan and the four adaptations are all the jobs.
    assert (await season.count(jobs_table), await season.count(admissions)) == (5, 4)

    runner = Runner(weekly_km=35, longest_run_km=14, beginner=False, weekdays=[3, 5, 7, 1])
    assert check_plan(first.result.plan, replace(runner, tune_ups={TUNE_UP: 10})) == []
    for old, new in season.adaptations:
        revisions.check_hard_rules(new.state)
        revisions.check_bounded_by_the_first_plan(first, new.training)
        revisions.check_the_past_stays(old.training, new.training)

    ill, returned, away, fitter = ((old.training, new.training) for old, new in season.adaptations)
    assert ill[1].planned_metres[6] < ill[0].planned_metres[6]
    assert returned[1].planned_metres[7] < returned[0].planned_metres[7]
    assert (away[0].planned_metres[9] > 0, away[1].planned_metres[9]) == (True, 0)
    old_pace, new_pace = (each.state.outline.paces["threshold"] for each in fitter)
    assert new_pace.max_seconds_per_km < old_pace.min_seconds_per_km
    assert season.adaptations[0][1].summary.startswith("You ran much less than planned.")

    last = await plans.read_plan(season.log, rpc.PlanQuery(caller=season.caller))
    progress = {each.workout_id: each for each in last.progress}
    ids_by_date = {each.date: each.id for each in (await season.load()).state.workouts}
    first_ids = {each.date: each.id for each in first.workouts}
    assert ids_by_date.items() <= first_ids.items()
    assert [each.workout_id for each in last.progress if each.activity] == run
    assert progress[skipped_run.id].status == "skipped"
    assert progress[first_ids[day(2, SUN)]].mark.felt == "right"
    missed = [on for on, each in ids_by_date.items() if progress[each].status == "missed"]
    assert missed == [on for on in ids_by_date if ILLNESS[0] <= on <= ILLNESS[1]]


async def test_a_review_that_breaks_is_counted_for_the_alert(season, monkeypatch):
    await season.begin()
    failed = ("paceline_reviews_total", {"outcome": "failed"})
    before = REGISTRY.get_sample_value(*failed)
    monkeypatch.setattr(maintenance, "review_of", lambda *_: 1 / 0)

    await season.review()

    assert REGISTRY.get_sample_value(*failed) == before + 1

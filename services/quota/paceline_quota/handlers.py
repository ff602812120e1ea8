"""Every request and event that the quota service serves."""

from paceline_contracts import admin as api
from paceline_contracts.coaching import CoachingChange
from paceline_contracts.erasure import ERASE_USAGE, FORGET_KEYS, Erased, Erasure
from paceline_contracts.messages.usage import CallMade, WorkEnded
from paceline_contracts.quota import (
    ADMIT,
    CHECK_LIMITS,
    READ_FEATURES,
    READMIT,
    REFUND,
    RELEASE,
    Admission,
    AdmissionRequest,
    Admitted,
    Caller,
    Features,
    Readmission,
    Refund,
    Release,
)
from paceline_contracts.rpc.diagnostics import CHECK_QUOTA, Diagnostics, DiagnosticsRequest
from paceline_contracts.rpc.endpoint import Empty
from paceline_quota.admission.admit import AdmissionControl
from paceline_quota.admission.queries import forget_keys
from paceline_quota.policy import admin
from paceline_quota.policy.audit_log import read_changes
from paceline_quota.policy.cache import PolicyCache
from paceline_quota.settings import QuotaSettings
from paceline_quota.usage import ingest
from paceline_quota.usage.erasure import erase_usage
from paceline_quota.usage.reports import read_usage
from paceline_quota.usage.spend import read_spend
from paceline_runtime.messaging.bus import Bus
from paceline_runtime.messaging.router import ServiceRouter
from paceline_runtime.messaging.topology import CALL_MADE_CONSUMER, WORK_ENDED_CONSUMER
from paceline_store.database import Database


def create_router(
    settings: QuotaSettings, db: Database, bus: Bus, policies: PolicyCache
) -> ServiceRouter:
    router = ServiceRouter(bus, settings)
    admission = AdmissionControl(db, policies)

    @router.on_request(ADMIT)
    async def on_admit(request: AdmissionRequest) -> Admitted:
        return await admission.admit(request)

    @router.on_request(CHECK_LIMITS)
    async def on_check_limits(caller: Caller) -> Admitted:
        return await admission.check_limits(caller)

    @router.on_request(READMIT)
    async def on_readmit(request: Readmission) -> Admission:
        return await admission.readmit(request)

    @router.on_request(REFUND)
    async def on_refund(refund: Refund) -> Empty:
        await admission.refund(refund)
        return Empty()

    @router.on_request(RELEASE)
    async def on_release(release: Release) -> Empty:
        await admission.release(release)
        return Empty()

    @router.on_request(READ_FEATURES)
    async def on_read_features(request: Empty) -> Features:
        return Features(features=(await policies.current()).features)

    # One batch at a time, so that a flood of usage leaves connections for callers who wait.
    @router.on_event_batch(CALL_MADE_CONSUMER)
    async def on_calls_made(events: list[CallMade]) -> None:
        await ingest.store_calls(db, settings, await policies.current(), events)

    @router.on_event_batch(WORK_ENDED_CONSUMER)
    async def on_work_ended(events: list[WorkEnded]) -> None:
        await ingest.settle_work(db, settings, events)

    @router.on_request(ERASE_USAGE)
    async def on_erase_usage(erasure: Erasure) -> Erased:
        return await erase_usage(db, policies, settings, erasure.user_hash)

    @router.on_request(FORGET_KEYS)
    async def on_forget_keys(erasure: Erasure) -> Erased:
        return Erased(counts={"keys": await forget_keys(db, erasure.user_hash)})

    @router.on_request(CHECK_QUOTA)
    async def on_diagnostics(request: DiagnosticsRequest) -> Diagnostics:
        return await admin.check_models(db, policies, settings)

    _add_admin_handlers(router, db, policies)
    return router


def _add_admin_handlers(router: ServiceRouter, db: Database, policies: PolicyCache) -> None:
    @router.on_request(api.READ_CONFIG)
    async def on_read_config(request: Empty) -> api.Config:
        return await admin.read_config(db, policies)

    @router.on_request(api.READ_CATALOG)
    async def on_read_catalog(request: Empty) -> api.Catalog:
        return await admin.read_catalog(db, policies)

    @router.on_request(api.PAUSE_PROVIDER)
    async def on_pause_provider(pause: api.ProviderPause) -> api.Done:
        return await admin.pause_provider(db, pause)

    @router.on_request(api.RESUME_PROVIDER)
    async def on_resume_provider(provider: api.ProviderKey) -> api.Done:
        return await admin.resume_provider(db, provider)

    @router.on_request(api.SET_MAPPING)
    async def on_set_mapping(change: api.MappingChange) -> api.MappingSet:
        return await admin.set_mapping(db, policies, change)

    @router.on_request(api.SET_ROUTES)
    async def on_set_routes(change: api.RoutesChange) -> api.RoutesSet:
        return await admin.set_routes(db, policies, change)

    @router.on_request(api.SET_MODEL)
    async def on_set_model(model: api.KeyedModel) -> api.ModelSet:
        return await admin.set_model(db, policies, model)

    @router.on_request(api.DELETE_MODEL)
    async def on_delete_model(model: api.ModelKey) -> api.Done:
        return await admin.delete_model(policies, model)

    @router.on_request(api.SET_RATE_LIMITS)
    async def on_set_rate_limits(change: api.RateLimits) -> api.RateLimitsSet:
        return await admin.set_rate_limits(policies, change)

    @router.on_request(api.SET_BUDGETS)
    async def on_set_budgets(change: api.Budgets) -> api.BudgetsSet:
        return await admin.set_budgets(policies, change)

    @router.on_request(api.SET_COACHING)
    async def on_set_coaching(change: CoachingChange) -> api.CoachingSet:
        return await admin.set_coaching(policies, change)

    @router.on_request(api.SET_FEATURES)
    async def on_set_features(change: api.FeaturesChange) -> api.FeaturesSet:
        return await admin.set_features(policies, change)

    @router.on_request(api.SET_TIER)
    async def on_set_tier(change: api.TierChange) -> api.TierSet:
        return await admin.set_tier(db, policies, change)

    @router.on_request(api.DELETE_TIER)
    async def on_delete_tier(tier: api.TierName) -> api.Done:
        return await admin.delete_tier(db, policies, tier)

    @router.on_request(api.ASSIGN_TIER)
    async def on_assign_tier(assignment: api.TierAssignment) -> api.Done:
        return await admin.assign_tier(db, policies, assignment)

    @router.on_request(api.READ_ASSIGNED_TIER)
    async def on_read_assigned_tier(user: api.Party) -> api.AssignedTier:
        return await admin.read_assigned_tier(db, user)

    @router.on_request(api.EXPORT_SETTINGS)
    async def on_export_settings(request: Empty) -> api.Overrides:
        return await admin.export_settings(policies)

    @router.on_request(api.IMPORT_SETTINGS)
    async def on_import_settings(file: api.Overrides) -> api.Done:
        return await admin.import_settings(db, policies, file)

    @router.on_request(api.READ_CALLER)
    async def on_read_caller(party: api.Party) -> api.CallerView:
        return await admin.read_caller(db, policies, party)

    @router.on_request(api.BAN)
    async def on_ban(request: api.BanOrder) -> api.BanSet:
        return await admin.ban(db, policies, request)

    @router.on_request(api.LIFT_BAN)
    async def on_lift_ban(party: api.Party) -> api.Done:
        return await admin.unban(policies, party)

    @router.on_request(api.READ_BANS)
    async def on_read_bans(request: Empty) -> api.Bans:
        return await admin.read_bans(db)

    @router.on_request(api.READ_CHANGES)
    async def on_read_changes(query: api.ChangesQuery) -> api.Changes:
        return await read_changes(db, query)

    @router.on_request(api.READ_USAGE)
    async def on_read_usage(query: api.UsageQuery) -> api.UsageReport:
        return await read_usage(db, query)

    @router.on_request(api.READ_SPEND)
    async def on_read_spend(request: Empty) -> api.Spend:
        return await read_spend(db, await policies.refresh())

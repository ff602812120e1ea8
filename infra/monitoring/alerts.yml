# Prometheus alert rules for one Paceline deployment. They depend on no job name.
#
# The gauges of the backlog, the models and the budget are reported whole by every replica, so they
# are never summed.

groups:
  - name: paceline-services
    rules:
      - alert: PacelineServiceDown
        expr: |
          max by (service_name) (paceline_ready) == 0
          or absent(paceline_ready{service_name="gateway"})
          or absent(paceline_ready{service_name="planner"})
          or absent(paceline_ready{service_name="block-generator"})
          or absent(paceline_ready{service_name="coach-stream"})
          or absent(paceline_ready{service_name="quota"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.service_name }} is ready.
          action: Run `paceline doctor`, which tells a stopped service from an outage of NATS or Postgres.

      # One rule covers both states, because a replica that keeps restarting alternates between them.
      - alert: PacelineReplicaNotReady
        expr: |
          paceline_ready == 0
          or (last_over_time(paceline_ready[1d]) and ignoring (service_name) up == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.service_name }} at {{ $labels.instance }} is down or not ready.
          action: Get its /ready, which names the cause. If nothing answers, read the end of its log.

      - alert: PacelineServerErrors
        expr: |
          sum(increase(paceline_http_requests_total{status=~"5.."}[5m])) >= 5
          and
          sum(rate(paceline_http_requests_total{status=~"5.."}[5m]))
            / sum(rate(paceline_http_requests_total{route!="GET /health"}[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of requests get a 5xx.
          action: Find the routes on the dashboard, and run `paceline doctor`. For a 500, search the logs for errors.

      - alert: PacelineInvalidMessages
        expr: sum(increase(paceline_messages_set_aside_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A service got a NATS message that it could not read.
          action: List the GARBAGE stream as the replay guide shows, and correct the sender.

      - alert: PacelineSignInKeysUnavailable
        expr: sum by (issuer) (increase(paceline_key_fetches_total{outcome="failed"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A gateway cannot fetch the keys of the issuer {{ $labels.issuer }}.
          action: Check that the gateways can reach the issuer. Until they can, a token with a new key gets 503.

  - name: paceline-plans
    rules:
      - alert: PacelineBacklogSlow
        expr: max(paceline_backlog_age_seconds) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Blocks wait over two minutes for a generator.
          action: Add generators, or raise the autoscaler's maximum, if the provider's rate limit allows.

      - alert: PacelineBacklogFull
        expr: sum(increase(paceline_jobs_turned_away_total[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: New jobs get 503, because the backlog is full.
          action: If `paceline jobs list --status waiting` lists many, add a model on another provider. If not, add generators.

      - alert: PacelinePlansFailing
        expr: |
          sum(increase(paceline_plans_ended_total{outcome="failed"}[30m])) >= 2
          and
          sum(rate(paceline_plans_ended_total{outcome="failed"}[30m]))
            / sum(rate(paceline_plans_ended_total{outcome=~"completed|failed"}[30m])) > 0.05
        labels: {severity: critical}
        annotations:
          summary: Over 5% of plans failed in the last half hour.
          action: Find the cause with `paceline jobs list --status failed`, then run `paceline jobs retry --all` within the hour.

      # One crash causes one burst, which ends before this fires.
      - alert: PacelineRepeatedTakeovers
        expr: sum(increase(paceline_takeovers_total[15m])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Generators keep losing their blocks, and each takeover pays for a prompt again.
          action: Look for generators that are killed or short of CPU. If there are none, raise PACELINE_LEASE_SECONDS everywhere.

      - alert: PacelineReviewsFailing
        expr: sum(increase(paceline_reviews_total{outcome="failed"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: The review of a saved plan ended with an unexpected error.
          action: Search the planner's log for errors of the work "review", and report them. The plan is reviewed again tomorrow.

      - alert: PacelineReviewsHeldBack
        expr: |
          sum(rate(paceline_reviews_total{outcome=~"postponed|refused"}[30m]))
            / sum(rate(paceline_reviews_total[30m])) > 0.5
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Most reviews cannot start the adaptation that they call for.
          action: If the dashboard shows them as postponed, add generators. If as refused, check `paceline admin spend` and the quotas.

      - alert: PacelineWebhooksFailing
        expr: |
          sum(rate(paceline_webhook_attempts_total{outcome="will_retry"}[15m]))
            / sum(rate(paceline_webhook_attempts_total[15m])) > 0.5
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: Most webhook attempts fail.
          action: See the receiver's answers with `paceline webhooks list`, and repair it. Events are retried for a day.

      - alert: PacelineWebhookGivenUp
        expr: sum(increase(paceline_webhook_attempts_total{outcome="gave_up"}[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A webhook was not delivered, and will not be tried again.
          action: Repair the receiver, and run `paceline webhooks retry --all`.

  - name: paceline-models
    rules:
      - alert: PacelineModelsPaused
        expr: max(paceline_models_paused) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A model or a provider is paused. Jobs with no other model wait, and chats get 503.
          action: See which with `paceline admin config`. If it is down, add a model on another provider before the waiting jobs fail. If it is back and gets no calls, run `paceline admin resume`.

      - alert: PacelineModelCallsFailing
        expr: |
          sum by (model) (increase(paceline_calls_total{outcome!~"answered|stopped"}[10m])) >= 5
          and
          sum by (model) (rate(paceline_calls_total{outcome!~"answered|stopped"}[10m]))
            / sum by (model) (rate(paceline_calls_total[10m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the calls to {{ $labels.model }} fail or give an invalid answer.
          action: Find the outcome on the dashboard, and put another model first if it lasts.

      # The series of an outcome begins at 1, which is no increase, so the second part looks for new
      # series. It skips a replica that was not being scraped, because all of its series look new.
      - alert: PacelineProviderRefusesAccount
        expr: |
          group by (model, outcome) (
            increase(paceline_calls_total{outcome=~"bad_key|no_credit"}[10m]) > 0
            or (
              (paceline_calls_total{outcome=~"bad_key|no_credit"} unless paceline_calls_total offset 10m)
              and on (job, instance) up offset 10m == 1
            )
          )
        labels: {severity: critical}
        annotations:
          summary: The provider of {{ $labels.model }} refuses calls with {{ $labels.outcome }}.
          action: Replace the key or add credit, then run `paceline admin resume` for the provider and `paceline jobs retry --all`.

      - alert: PacelineCoachSlotsNearlyFull
        expr: max(paceline_open_answers / paceline_answer_slots) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A coach-stream uses over 80% of its slots. When they are full, chats get 503.
          action: Add a coach-stream, or raise PACELINE_ANSWER_SLOTS if its core is under half busy.

  - name: paceline-spend
    rules:
      - alert: PacelineBudgetNearlySpent
        expr: max(paceline_spent_today_dollars / paceline_daily_budget_dollars) >= 0.8 < 1
        labels: {severity: warning}
        annotations:
          summary: 80% of today's budget is spent.
          action: See who spends it with `paceline admin spend`, and raise it with `paceline admin budgets` if the use is real.

      - alert: PacelineBudgetSpent
        expr: max(paceline_spent_today_dollars >= paceline_daily_budget_dollars)
        labels: {severity: critical}
        annotations:
          summary: Today's budget is spent, so new model work gets 429 until 00:00 UTC.
          action: See who spent it with `paceline admin spend`, and raise it with `paceline admin budgets` if the use is real.

      # Runners train at the same hours each day, so an hour is compared with the last day's busiest.
      - alert: PacelineSpendUnusual
        expr: |
          sum(increase(paceline_cost_dollars_total[1h])) > 1
          and
          sum(increase(paceline_cost_dollars_total[1h]))
            > 3 * max_over_time(sum(increase(paceline_cost_dollars_total[1h]))[1d:15m] offset 2h)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The last hour cost three times as much as the busiest hour of the day before.
          action: Find the cause with `paceline admin usage --by user` and `--by route,model`. Block the user, or set a budget.

# Run with `promtool test rules alerts.test.yml`. A series has one value a minute, and `_` is a
# missed scrape. The cases query ALERTS, so that they need not repeat each rule's text. A query with
# no `exp_samples` must find nothing.

rule_files: [alerts.yml]

tests:
  - name: A service is down when no replica is ready, or none is found
    interval: 1m
    input_series:
      - {series: 'paceline_ready{service_name="gateway", instance="a"}', values: 1x10}
      - {series: 'paceline_ready{service_name="gateway", instance="b"}', values: 0x10}
      - {series: 'paceline_ready{service_name="planner", instance="c"}', values: 1x4 0x5}
      - {series: 'paceline_ready{service_name="block-generator", instance="d"}', values: 1x4 stale}
      - {series: 'paceline_ready{service_name="coach-stream", instance="e"}', values: 1x4 0 stale 0 stale}
      - {series: 'paceline_ready{service_name="quota", instance="f"}', values: 1x6 0 1x2}
    promql_expr_test:
      - expr: &ServiceDown count by (service_name) (ALERTS{alertname="PacelineServiceDown", alertstate="firing"})
        eval_time: 6m
      - expr: *ServiceDown
        eval_time: 8m
        exp_samples:
          - {labels: '{service_name="planner"}', value: 1}
          - {labels: '{service_name="block-generator"}', value: 1}
          - {labels: '{service_name="coach-stream"}', value: 1}

  - name: Every service is down if nothing is scraped
    interval: 1m
    promql_expr_test:
      - expr: *ServiceDown
        eval_time: 3m
        exp_samples:
          - {labels: '{service_name="gateway"}', value: 1}
          - {labels: '{service_name="planner"}', value: 1}
          - {labels: '{service_name="block-generator"}', value: 1}
          - {labels: '{service_name="coach-stream"}', value: 1}
          - {labels: '{service_name="quota"}', value: 1}

  - name: A replica counts if it is unready, dead or restarting, but not if it was removed
    interval: 1m
    input_series:
      - {series: 'paceline_ready{service_name="planner", instance="unready"}', values: 1 0x9}
      - {series: 'up{instance="unready"}', values: 1x10}
      - {series: 'paceline_ready{service_name="planner", instance="dead"}', values: 1 stale}
      - {series: 'up{instance="dead"}', values: 1 0x9}
      - {series: 'paceline_ready{service_name="planner", instance="restarting"}', values: 1 0 stale 0 stale 0 stale 0 stale}
      - {series: 'up{instance="restarting"}', values: 1 1 0 1 0 1 0 1 0}
      - {series: 'paceline_ready{service_name="planner", instance="removed"}', values: 1 0 0 stale}
      - {series: 'up{instance="removed"}', values: 1 1 1 stale}
      - {series: 'up{instance="another-program"}', values: 0x10}
    promql_expr_test:
      - expr: &ReplicaNotReady count by (instance) (ALERTS{alertname="PacelineReplicaNotReady", alertstate="firing"})
        eval_time: 5m
      - expr: *ReplicaNotReady
        eval_time: 8m
        exp_samples:
          - {labels: '{instance="unready"}', value: 1}
          - {labels: '{instance="dead"}', value: 1}
          - {labels: '{instance="restarting"}', value: 1}

  - name: Errors count from their first appearance, and health checks do not hide them
    interval: 1m
    input_series:
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="200"}', values: 0+100x30}
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="429"}', values: 0+20x30}
      - {series: 'paceline_http_requests_total{route="GET /health", status="200"}', values: 0+1000x30}
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="503"}', values: _x10 20+20x20}
    promql_expr_test:
      - expr: &ServerErrors count(ALERTS{alertname="PacelineServerErrors", alertstate="firing"})
        eval_time: 9m
      - expr: *ServerErrors
        eval_time: 25m
        exp_samples: [{labels: '{}', value: 1}]

  - name: A small share of errors is ignored
    interval: 1m
    input_series:
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="200"}', values: 0+1000x30}
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="500"}', values: 0+10x30}
    promql_expr_test:
      - expr: count(ALERTS{alertname="PacelineServerErrors", alertstate="firing"})
        eval_time: 25m

  - name: A few errors on a quiet server are ignored
    interval: 1m
    input_series:
      - {series: 'paceline_http_requests_total{route="POST /api/chat/v2", status="500"}', values: 0+0.5x30}
    promql_expr_test:
      - expr: count(ALERTS{alertname="PacelineServerErrors", alertstate="firing"})
        eval_time: 25m

  - name: One invalid message is reported for a while, and a restart is not
    interval: 1m
    input_series:
      - {series: 'paceline_messages_set_aside_total', values: 3x4 0x4 1x30}
    promql_expr_test:
      - expr: &InvalidMessages count(ALERTS{alertname="PacelineInvalidMessages", alertstate="firing"})
        eval_time: 9m
      - expr: *InvalidMessages
        eval_time: 11m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: *InvalidMessages
        eval_time: 30m

  - name: Only an issuer that keeps failing is reported
    interval: 1m
    input_series:
      - {series: 'paceline_key_fetches_total{issuer="down", outcome="failed"}', values: 1+6x30}
      - {series: 'paceline_key_fetches_total{issuer="back", outcome="failed"}', values: 1 7 13x28}
      - {series: 'paceline_key_fetches_total{issuer="back", outcome="ok"}', values: 0+1x30}
    promql_expr_test:
      - expr: &SignInKeysUnavailable count by (issuer) (ALERTS{alertname="PacelineSignInKeysUnavailable", alertstate="firing"})
        eval_time: 10m
      - expr: *SignInKeysUnavailable
        eval_time: 20m
        exp_samples: [{labels: '{issuer="down"}', value: 1}]

  - name: The planners' copies of the backlog's age are not added up
    interval: 1m
    input_series:
      - {series: 'paceline_backlog_age_seconds{instance="a"}', values: 100x10 130x10}
      - {series: 'paceline_backlog_age_seconds{instance="b"}', values: 100x10 130x10}
    promql_expr_test:
      - expr: &BacklogSlow count(ALERTS{alertname="PacelineBacklogSlow", alertstate="firing"})
        eval_time: 10m
      - expr: *BacklogSlow
        eval_time: 17m
        exp_samples: [{labels: '{}', value: 1}]

  - name: One refused job means that the backlog is full
    interval: 1m
    input_series:
      - {series: 'paceline_jobs_turned_away_total', values: 0x4 1x15}
    promql_expr_test:
      - expr: &BacklogFull count(ALERTS{alertname="PacelineBacklogFull", alertstate="firing"})
        eval_time: 4m
      - expr: *BacklogFull
        eval_time: 6m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: *BacklogFull
        eval_time: 15m

  - name: One failed plan is ignored, and cancelled plans do not hide a second
    interval: 1m
    input_series:
      - {series: 'paceline_plans_ended_total{outcome="completed"}', values: 0+1x30}
      - {series: 'paceline_plans_ended_total{outcome="cancelled"}', values: 0+10x30}
      - {series: 'paceline_plans_ended_total{outcome="failed"}', values: 0x4 1x9 2x15}
    promql_expr_test:
      - expr: &PlansFailing count(ALERTS{alertname="PacelinePlansFailing", alertstate="firing"})
        eval_time: 12m
      - expr: *PlansFailing
        eval_time: 20m
        exp_samples: [{labels: '{}', value: 1}]

  - name: A small share of failed plans is ignored
    interval: 1m
    input_series:
      - {series: 'paceline_plans_ended_total{outcome="completed"}', values: 0+100x30}
      - {series: 'paceline_plans_ended_total{outcome="failed"}', values: 0+1x30}
    promql_expr_test:
      - expr: count(ALERTS{alertname="PacelinePlansFailing", alertstate="firing"})
        eval_time: 30m

  - name: One crash is ignored, and takeovers that go on are not
    interval: 1m
    input_series:
      - {series: 'paceline_takeovers_total', values: 0 64x59 65+0.2x60}
    promql_expr_test:
      - expr: &RepeatedTakeovers count(ALERTS{alertname="PacelineRepeatedTakeovers", alertstate="firing"})
        eval_time: 15m
      - expr: *RepeatedTakeovers
        eval_time: 35m
      - expr: *RepeatedTakeovers
        eval_time: 100m
        exp_samples: [{labels: '{}', value: 1}]

  - name: The first review that fails is reported
    interval: 1m
    input_series:
      - {series: 'paceline_reviews_total{outcome="on_track"}', values: 0+5x20}
      - {series: 'paceline_reviews_total{outcome="failed"}', values: 0x9 1x10}
    promql_expr_test:
      - expr: &ReviewsFailing count(ALERTS{alertname="PacelineReviewsFailing", alertstate="firing"})
        eval_time: 9m
      - expr: *ReviewsFailing
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]

  - name: Reviews are held back only if most are, for an hour
    interval: 1m
    input_series:
      - {series: 'paceline_reviews_total{outcome="on_track"}', values: 0+10x200}
      - {series: 'paceline_reviews_total{outcome="refused"}', values: 0+3x200}
      - {series: 'paceline_reviews_total{outcome="postponed"}', values: 0x89 9+9x110}
    promql_expr_test:
      - expr: &ReviewsHeldBack count(ALERTS{alertname="PacelineReviewsHeldBack", alertstate="firing"})
        eval_time: 89m
      - expr: *ReviewsHeldBack
        eval_time: 150m
      - expr: *ReviewsHeldBack
        eval_time: 190m
        exp_samples: [{labels: '{}', value: 1}]

  - name: Webhooks are failing when most attempts are
    interval: 1m
    input_series:
      - {series: 'paceline_webhook_attempts_total{outcome="delivered"}', values: 0+10x40 400x50}
      - {series: 'paceline_webhook_attempts_total{outcome="will_retry"}', values: 0+2x90}
    promql_expr_test:
      - expr: &WebhooksFailing count(ALERTS{alertname="PacelineWebhooksFailing", alertstate="firing"})
        eval_time: 40m
      - expr: *WebhooksFailing
        eval_time: 80m
        exp_samples: [{labels: '{}', value: 1}]

  - name: The first webhook that is given up is reported
    interval: 1m
    input_series:
      - {series: 'paceline_webhook_attempts_total{outcome="will_retry"}', values: 0+1x20}
      - {series: 'paceline_webhook_attempts_total{outcome="gave_up"}', values: 0x9 1x10}
    promql_expr_test:
      - expr: &WebhookGivenUp count(ALERTS{alertname="PacelineWebhookGivenUp", alertstate="firing"})
        eval_time: 9m
      - expr: *WebhookGivenUp
        eval_time: 12m
        exp_samples: [{labels: '{}', value: 1}]

  - name: A short pause is ignored, and a long one is one alert
    interval: 1m
    input_series:
      - {series: 'paceline_models_paused{instance="a"}', values: 0 1 1 1 0x5 1x10}
      - {series: 'paceline_models_paused{instance="b"}', values: 0 1 1 1 0x5 1x10}
    promql_expr_test:
      - expr: &ModelsPaused count(ALERTS{alertname="PacelineModelsPaused", alertstate="firing"})
        eval_time: 3m
      - expr: *ModelsPaused
        eval_time: 7m
      - expr: *ModelsPaused
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

  - name: A failing model is named, but not one whose users leave, or that is hardly used
    interval: 1m
    input_series:
      - {series: 'paceline_calls_total{model="failing", outcome="answered"}', values: 0+10x30}
      - {series: 'paceline_calls_total{model="failing", outcome="timeout"}', values: 1+3x30}
      - {series: 'paceline_calls_total{model="failing", outcome="invalid"}', values: 1+3x30}
      - {series: 'paceline_calls_total{model="sound", outcome="answered"}', values: 0+10x30}
      - {series: 'paceline_calls_total{model="sound", outcome="stopped"}', values: 0+10x30}
      - {series: 'paceline_calls_total{model="sound", outcome="timeout"}', values: 0+1x30}
      - {series: 'paceline_calls_total{model="rare", outcome="timeout"}', values: 0+0.2x30}
    promql_expr_test:
      - expr: &ModelCallsFailing count by (model) (ALERTS{alertname="PacelineModelCallsFailing", alertstate="firing"})
        eval_time: 8m
      - expr: *ModelCallsFailing
        eval_time: 25m
        exp_samples: [{labels: '{model="failing"}', value: 1}]

  - name: The very first refusal is reported, and so is a later one
    interval: 1m
    input_series:
      - {series: 'up{instance="a"}', values: 1x60}
      - {series: 'paceline_calls_total{model="m", outcome="no_credit", instance="a"}', values: _x15 1x24 2x20}
      - {series: 'paceline_calls_total{model="m", outcome="timeout", instance="a"}', values: 0+1x60}
    promql_expr_test:
      - expr: &ProviderRefusesAccount count by (outcome) (ALERTS{alertname="PacelineProviderRefusesAccount", alertstate="firing"})
        eval_time: 14m
      - expr: *ProviderRefusesAccount
        eval_time: 16m
        exp_samples: [{labels: '{outcome="no_credit"}', value: 1}]
      - expr: *ProviderRefusesAccount
        eval_time: 35m
      - expr: *ProviderRefusesAccount
        eval_time: 42m
        exp_samples: [{labels: '{outcome="no_credit"}', value: 1}]

  - name: An old refusal is not reported when Prometheus first finds the replica
    interval: 1m
    input_series:
      - {series: 'up{instance="a"}', values: _x15 1x20}
      - {series: 'paceline_calls_total{model="m", outcome="bad_key", instance="a"}', values: _x15 7x20}
    promql_expr_test:
      - expr: *ProviderRefusesAccount
        eval_time: 16m
      - expr: *ProviderRefusesAccount
        eval_time: 30m

  - name: Each coach-stream is judged by its own slots
    interval: 1m
    input_series:
      - {series: 'paceline_answer_slots{instance="a"}', values: 500x20}
      - {series: 'paceline_open_answers{instance="a"}', values: 300x20}
      - {series: 'paceline_answer_slots{instance="b"}', values: 100x20}
      - {series: 'paceline_open_answers{instance="b"}', values: 10x9 90x10}
    promql_expr_test:
      - expr: &CoachSlotsNearlyFull count(ALERTS{alertname="PacelineCoachSlotsNearlyFull", alertstate="firing"})
        eval_time: 9m
      - expr: *CoachSlotsNearlyFull
        eval_time: 16m
        exp_samples: [{labels: '{}', value: 1}]

  - name: The warning is for 80% to 100% of a budget, however many replicas report it
    interval: 1m
    input_series:
      - {series: 'paceline_spent_today_dollars{instance="a"}', values: 15 21 25 25}
      - {series: 'paceline_daily_budget_dollars{instance="a"}', values: 25 25 25 Inf}
      - {series: 'paceline_spent_today_dollars{instance="b"}', values: 15 21 25 25}
      - {series: 'paceline_daily_budget_dollars{instance="b"}', values: 25 25 25 Inf}
    promql_expr_test:
      - expr: &BudgetNearlySpent count(ALERTS{alertname="PacelineBudgetNearlySpent", alertstate="firing"})
        eval_time: 0m
      - expr: *BudgetNearlySpent
        eval_time: 1m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: *BudgetNearlySpent
        eval_time: 2m
      - expr: *BudgetNearlySpent
        eval_time: 3m

  - name: A budget is spent at 100%, and never if there is none
    interval: 1m
    input_series:
      - {series: 'paceline_spent_today_dollars{instance="a"}', values: 15 21 25 25}
      - {series: 'paceline_daily_budget_dollars{instance="a"}', values: 25 25 25 Inf}
      - {series: 'paceline_spent_today_dollars{instance="b"}', values: 15 21 25 25}
      - {series: 'paceline_daily_budget_dollars{instance="b"}', values: 25 25 25 Inf}
    promql_expr_test:
      - expr: &BudgetSpent count(ALERTS{alertname="PacelineBudgetSpent", alertstate="firing"})
        eval_time: 1m
      - expr: *BudgetSpent
        eval_time: 2m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: *BudgetSpent
        eval_time: 3m

  - name: Twice an earlier peak is usual, and eight times is not
    interval: 1m
    input_series:
      - {series: 'paceline_cost_dollars_total', values: 0+0.1x60 6+0.01x179 8+0.2x59 20+0.8x80}
    promql_expr_test:
      - expr: &SpendUnusual count(ALERTS{alertname="PacelineSpendUnusual", alertstate="firing"})
        eval_time: 5h
      - expr: *SpendUnusual
        eval_time: 6h15m
        exp_samples: [{labels: '{}', value: 1}]

  - name: A jump in a spend of cents is ignored
    interval: 1m
    input_series:
      - {series: 'paceline_cost_dollars_total', values: 0+0.0001x180 0.02+0.01x70}
    promql_expr_test:
      - expr: count(ALERTS{alertname="PacelineSpendUnusual", alertstate="firing"})
        eval_time: 4h

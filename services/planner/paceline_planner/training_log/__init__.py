"""The training log: what a runner keeps on the server, and the reviews that adapt their plan.

The rules are pure, in `plan_state`, `copies`, `matching`, `review_rules`, `goal_changes`,
`plan_changes`, `views` and `summary`. The use cases are in `plans`, `activities`, `job_results`,
`adaptations` and `pairings`. Their SQL is in `queries`, `activity_queries` and `loading`.
"""

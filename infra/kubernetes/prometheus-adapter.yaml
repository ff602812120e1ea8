# Values for prometheus-adapter's Helm chart. They give the autoscaler its metric.
rules:
  external:
    - seriesQuery: paceline_backlog_blocks{namespace!=""}
      resources:
        overrides:
          namespace: {resource: namespace}
      name:
        matches: ^paceline_backlog_blocks$
        as: paceline_blocks_in_progress
      # Every planner reports the whole backlog. More slots would not start a waiting block.
      metricsQuery: max(sum by (instance) (paceline_backlog_blocks{<<.LabelMatchers>>,state=~"released|claimed"}))

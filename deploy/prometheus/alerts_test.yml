# For `promtool test rules`: each alert fires for the sick, and not for the healthy.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="newsloom", instance="well"}', values: 1x60 }
      - { series: 'up{job="newsloom", instance="sick"}', values: 0x60 }
      - { series: 'process_start_time_seconds{job="newsloom", instance="well"}', values: 1x60 }
      - { series: 'process_start_time_seconds{job="newsloom", instance="sick"}', values: 1+1x60 }
      - { series: 'newsloom_halted{instance="well"}', values: 0x60 }
      - { series: 'newsloom_halted{instance="sick"}', values: 1x60 }
      - { series: 'newsloom_feed_state{feed="well", state="healthy"}', values: 1x60 }
      - { series: 'newsloom_feed_state{feed="sick", state="failing"}', values: 1x60 }
      - { series: 'newsloom_feed_state{feed="quiet", state="silent"}', values: 1x60 }
      - { series: 'newsloom_webhook_failures{webhook="well"}', values: 0x60 }
      - { series: 'newsloom_webhook_gone{webhook="well"}', values: 0x60 }
      - { series: 'newsloom_webhook_failures{webhook="sick"}', values: 1+1x60 }
      - { series: 'newsloom_webhook_gone{webhook="sick"}', values: 0x60 }
      - { series: 'newsloom_webhook_lag{webhook="sick"}', values: 2000x60 }
      - { series: 'newsloom_watch_stuck{watch="sick"}', values: 1x60 }
      - { series: 'newsloom_lag{stage="well"}', values: 90000-1000x60 }
      - { series: 'newsloom_lag{stage="sick"}', values: 0+1000x60 }
      - { series: 'newsloom_dead_letters_total{stage="sick"}', values: _x30 1x30 }
    promql_expr_test:
      - expr: count by (alertname, instance, feed, webhook, watch, stage) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="NewsloomDown", instance="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomRestarting", instance="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomHalted", instance="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomFeedFailing", feed="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomFeedSilent", feed="quiet"}', value: 1 }
          - { labels: '{alertname="NewsloomWebhookStuck", webhook="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomWebhookBehind", webhook="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomWatchStuck", watch="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomFallingBehind", stage="sick"}', value: 1 }
          - { labels: '{alertname="NewsloomDeadLetters", stage="sick"}', value: 1 }

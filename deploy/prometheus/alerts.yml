# Alert rules for `newsloom run` and for the cluster. They take the scrape job to be "newsloom".
groups:
  - name: newsloom
    rules:
      - alert: NewsloomDown
        expr: up{job="newsloom"} == 0 or absent(up{job="newsloom"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "Newsloom does not answer at {{ $labels.instance }}"

      - alert: NewsloomRestarting
        expr: changes(process_start_time_seconds{job="newsloom"}[30m]) > 3
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting; its last log line has the cause"

      - alert: NewsloomHalted
        expr: newsloom_halted == 1
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has read records that Kafka has lost; see its log"

      - alert: NewsloomFeedFailing
        expr: max by (feed, channel) (newsloom_feed_state{state=~"failing|gone"})
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "Feed {{ $labels.feed }} cannot be read; GET /v1/feeds has the cause"

      - alert: NewsloomFeedSilent
        expr: max by (feed, channel) (newsloom_feed_state{state="silent"})
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Feed {{ $labels.feed }} has had nothing new for far longer than usual"

      - alert: NewsloomWebhookStuck
        expr: max by (webhook, channel) (newsloom_webhook_failures + newsloom_webhook_gone) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} takes no deliveries"

      - alert: NewsloomWebhookBehind
        expr: max by (webhook, channel) (newsloom_webhook_lag) > 1000
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Webhook {{ $labels.webhook }} is {{ $value }} updates behind"

      - alert: NewsloomWatchStuck
        expr: max by (watch, destination) (newsloom_watch_stuck)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Watch {{ $labels.watch }} cannot reach its {{ $labels.destination }}"

      - alert: NewsloomFallingBehind
        expr: newsloom_lag > 1000 and delta(newsloom_lag[10m]) >= 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} records wait for {{ $labels.stage }} at {{ $labels.instance }}"

      - alert: NewsloomDeadLetters
        # A counter first appears with its first count, which `increase` does not see.
        expr: >-
          increase(newsloom_dead_letters_total[1h]) > 0
          or (newsloom_dead_letters_total > 0 unless newsloom_dead_letters_total offset 1h)
        labels: { severity: warning }
        annotations:
          summary: "The {{ $labels.stage }} stage has set articles aside"

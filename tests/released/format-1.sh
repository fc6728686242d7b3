#!/bin/sh
# Writes format-1.sqlite, and format-1.jsonl with what it holds. `spillgate` must be release 0.1.0.
set -eu
rm -f format-1.sqlite
spillgate pipe format-1.sqlite > /dev/null <<'END'
{"op": "init", "clock": "logical", "lease": 50, "replay_window": 100, "order": "round_robin", "seed": 7, "policy": {"jitter": false}, "breaker": {"threshold": 1}}
{"op": "fund", "account": "usd", "limit": 100}
{"op": "fund", "account": "tokens", "limit": 5}
{"op": "admit", "id": "purged", "tenant": "gone", "payload": "old"}
{"op": "claim"}
{"op": "reserve", "id": "purged", "generation": 1, "call": "ask", "cost": {"usd": 9}}
{"op": "dispatch", "id": "purged", "generation": 1, "call": "ask"}
{"op": "settle", "id": "purged", "generation": 1, "call": "ask", "cost": {"usd": 7}, "outcome": "succeeded"}
{"op": "resolve", "id": "purged", "generation": 1}
{"op": "purge", "tick": 100}
{"op": "admit", "id": "done", "tenant": "a", "payload": "界"}
{"op": "claim"}
{"op": "reserve", "id": "done", "generation": 2, "call": "ask", "cost": {"usd": 9}}
{"op": "dispatch", "id": "done", "generation": 2, "call": "ask"}
{"op": "settle", "id": "done", "generation": 2, "call": "ask", "cost": {"usd": 8, "tokens": 5}, "outcome": "succeeded"}
{"op": "resolve", "id": "done", "generation": 2, "result": "a paid answer"}
{"op": "admit", "id": "failed", "tenant": "a", "payload": "x"}
{"op": "claim"}
{"op": "fail", "id": "failed", "generation": 2, "class": "permanent", "error": "400"}
{"op": "admit", "id": "expired", "tenant": "a", "payload": "x", "policy": {"deadline": 1}}
{"op": "admit", "id": "cancelled", "tenant": "a", "payload": "x"}
{"op": "cancel", "id": "cancelled"}
{"op": "admit", "id": "quarantined", "tenant": "b", "payload": "x"}
{"op": "claim", "tick": 101}
{"op": "reserve", "id": "quarantined", "generation": 2, "call": "ask", "cost": {"usd": 6}, "service": "api"}
{"op": "dispatch", "id": "quarantined", "generation": 2, "call": "ask"}
{"op": "settle", "id": "quarantined", "generation": 2, "call": "ask", "cost": {}, "outcome": "unknown"}
{"op": "fail", "id": "quarantined", "generation": 2, "class": "unknown", "error": "no reply"}
{"op": "admit", "id": "backoff", "tenant": "b", "payload": "x"}
{"op": "claim"}
{"op": "checkpoint", "id": "backoff", "generation": 2, "step": "draft", "value": "Dear Ada"}
{"op": "fail", "id": "backoff", "generation": 2, "class": "transient", "error": "503"}
{"op": "admit", "id": "inflight", "tenant": "b", "payload": "x"}
{"op": "claim"}
{"op": "reserve", "id": "inflight", "generation": 2, "call": "sent", "cost": {"usd": 5}}
{"op": "dispatch", "id": "inflight", "generation": 2, "call": "sent"}
{"op": "reserve", "id": "inflight", "generation": 2, "call": "unsent", "cost": {"usd": 4}}
{"op": "admit", "id": "cancel_requested", "tenant": "a", "payload": "x"}
{"op": "claim"}
{"op": "cancel", "id": "cancel_requested"}
{"op": "admit", "id": "queued", "tenant": "c", "payload": "x"}
{"op": "configure", "limits": {"tenant_slots": 50}}
END
{
  for op in snapshot stats list calls; do echo "{\"op\": \"$op\"}"; done
  for id in done failed expired cancelled quarantined backoff inflight cancel_requested queued; do
    echo "{\"op\": \"inspect\", \"id\": \"$id\"}"
  done
} | while read -r command; do
  echo "[$command, $(echo "$command" | spillgate pipe format-1.sqlite)]"
done > format-1.jsonl

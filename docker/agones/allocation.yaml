# Takes a place for one world: on a server that is in use if one has room, and else on a fresh one.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  scheduling: Packed
  selectors:
    - gameServerState: Allocated
      matchLabels: {agones.dev/fleet: hitd}
      matchExpressions:
        - {key: agones.dev/sdk-retiring, operator: DoesNotExist}
      counters:
        worlds: {minAvailable: 1}
    - gameServerState: Ready
      matchLabels: {agones.dev/fleet: hitd}
      matchExpressions:
        - {key: agones.dev/sdk-retiring, operator: DoesNotExist}
      counters:
        worlds: {minAvailable: 1}
  counters:
    worlds: {action: Increment, amount: 1}

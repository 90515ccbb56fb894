"""Running users' code in other processes: limits, pools, the cluster and journals."""

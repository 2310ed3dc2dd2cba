// Chains of transfers that leave an account and come back to it, in time order. A row per step.
// phrase: Round trips of $account
// action: Round trips
// draws: [source, target]
// as: paths, with $other = $account

"""Made-up patients: their age, and how long they were followed."""

import numpy as np

_MEAN_MONTHS, _STUDY_MONTHS = 60, 120
_LOG_HAZARD_A_YEAR = 0.02


def follow_up(random: np.random.Generator, hazard: np.ndarray) -> dict[str, np.ndarray]:
    """`age`, `survival` in months and `status`, given relative hazards, to which age adds."""
    age = np.clip(random.normal(62, 11, len(hazard)), 25, 90).astype(int)
    death = random.exponential(_MEAN_MONTHS / (hazard * np.exp(_LOG_HAZARD_A_YEAR * (age - 62))))
    last_seen = random.uniform(6, _STUDY_MONTHS, len(hazard))
    months = np.ceil(10 * np.minimum(death, last_seen)) / 10
    status = np.where(death <= last_seen, "Dead", "Alive")
    return {"age": age, "survival": months, "status": status}

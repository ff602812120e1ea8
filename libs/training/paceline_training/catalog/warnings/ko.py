"""Korean."""

TEXTS = {
    "warning.goal_ambitious": (
        "목표 {time}은(는) 도전적입니다. 현재 체력의 예상 기록은 {predicted}입니다. 더 느린 두 "
        "번째 목표를 두고, 먼저 짧은 대회에서 점검하세요."
    ),
    "warning.goal_unrealistic": (
        "남은 기간에 목표 {time} 달성은 어렵습니다. 현재 체력의 예상 기록은 {predicted}입니다. "
        "그에 가까운 목표를 잡거나 더 늦은 대회를 고르세요."
    ),
    "warning.goal_unsupported": (
        "지금까지의 훈련으로는 목표 {time} 달성을 뒷받침하기 어렵습니다. 완주를 목표로 하고, 짧은 "
        "대회에서 확인한 뒤 기록을 정하세요."
    ),
    "warning.new_runner": (
        "달리기를 막 시작한 분의 첫 목표로 {distance} 거리는 너무 깁니다. 먼저 5km나 10km를 "
        "준비하세요."
    ),
    "warning.weeks_few": (
        "이 계획은 {weeks}주이지만 최소 {advised}주를 권장합니다. 더 늦거나 짧은 대회를 고르거나 "
        "완주만 목표로 하세요."
    ),
    "warning.start_late": (
        "대회까지 {weeks}주 넘게 남아 계획은 {date}에 시작합니다. 그때까지 가볍게 꾸준히 달리세요."
    ),
    "warning.base_low": (
        "현재 주간 거리는 {distance}이지만 이 대회에는 {advised}의 기초가 필요합니다. 먼저 "
        "거기까지 늘리거나 더 짧은 대회를 고르세요."
    ),
    "warning.preparation_long_run": (
        "안전하게 늘릴 수 있는 최장 거리는 {distance}까지로, 권장 거리 {advised}에 못 미칩니다. "
        "기간이나 훈련 시간을 늘리거나 대회에서 걷는 구간을 계획하세요."
    ),
    "warning.preparation_volume": (
        "가장 많이 달리는 주가 {distance}에 그쳐 권장 거리 {advised}에 못 미칩니다. 대회에서 "
        "천천히 출발하거나 기간이나 훈련일을 늘리세요."
    ),
    "warning.preparation_hours": (
        "이 울트라에는 {hours}시간 이상 훈련하는 주가 {advised}번 필요하지만 계획에는 "
        "{weeks}번입니다. 가벼운 하이킹을 더하거나 더 늦은 대회를 고르세요."
    ),
    "warning.days_few": (
        "이 대회에는 주 {advised}회 이상 훈련이 필요하지만 현재 {days}회입니다. 가능하면 짧게라도 "
        "하루를 더하세요."
    ),
    "warning.days_no_rest": "주 7일 달리면 휴식일이 없습니다. 피곤하거나 아프면 하루 쉬세요.",
    "warning.days_unused": (
        "한 번의 거리가 너무 짧아지지 않도록 {days}일 중 {runs}일만 달리는 주가 있습니다. 다른 "
        "날에는 쉬거나 걸으세요."
    ),
    "warning.fitness_assumed": (
        "체력을 알 수 없어 훈련은 체감 강도로 하며 시간은 추정치입니다. 최근 대회 기록이나 편한 "
        "페이스를 입력하면 페이스를 받을 수 있습니다."
    ),
    "warning.result_old": (
        "{date}의 대회 기록은 6개월이 넘어 페이스가 맞지 않을 수 있습니다. 5km를 달려 갱신하세요."
    ),
    "warning.result_short": (
        "{distance} 기록으로 한 예측은 이렇게 긴 대회에서는 너무 빠른 경우가 많습니다. 더 천천히 "
        "출발하거나 하프 마라톤에서 점검하세요."
    ),
    "warning.injury": (
        "부상이나 질병을 알려 주셨으므로 처음 2주는 강한 훈련이 없습니다. 시작 전에 의료 전문가와 "
        "상담하고, 아프면 중단하세요."
    ),
    "warning.volume_assumed": (
        "이 계획은 이미 주 {distance} 정도 달린다고 가정합니다. 그보다 적게 달리거나 전혀 달리지 "
        "않는다면 그 내용을 알려 주고 다시 요청하세요."
    ),
    "warning.days_adjacent": (
        "훈련일 {days}일이 너무 붙어 있어 장거리 달리기 외에 강한 훈련을 넣을 수 없으므로 모두 "
        "편한 달리기입니다. 하루를 장거리 달리기와 2일 이상 떨어뜨리세요."
    ),
}

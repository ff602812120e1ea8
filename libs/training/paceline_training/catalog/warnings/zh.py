"""Simplified Chinese."""

TEXTS = {
    "warning.goal_ambitious": (
        "{time}是个有挑战的目标：按目前的体能预计为{predicted}。请准备一个稍慢的备选目标，"
        "并先用较短的比赛检验。"
    ),
    "warning.goal_unrealistic": (
        "在剩余时间内难以达到{time}：按目前的体能预计为{predicted}。请以接近的成绩为目标，"
        "或选择更晚的比赛。"
    ),
    "warning.goal_unsupported": (
        "你目前的训练还不足以支撑{time}。请先以完赛为目标，等较短的比赛验证后再定时间。"
    ),
    "warning.new_runner": (
        "对刚开始跑步的人来说，{distance}作为第一个目标太远了。请先备战5公里或10公里。"
    ),
    "warning.weeks_few": (
        "本计划为{weeks}周，建议至少{advised}周。请选择更晚或更短的比赛，或只以完赛为目标。"
    ),
    "warning.start_late": (
        "距离比赛超过{weeks}周，因此计划从{date}开始。在此之前请保持轻松、规律的跑步。"
    ),
    "warning.base_low": (
        "你每周跑{distance}，而这项比赛需要每周{advised}的基础。请先练到这个水平，"
        "或选择更短的比赛。"
    ),
    "warning.preparation_long_run": (
        "你的最长距离只能安全地增加到{distance}，低于建议的{advised}。请留出更多周数或时间，"
        "或在比赛中安排步行。"
    ),
    "warning.preparation_volume": (
        "你跑量最大的一周为{distance}，低于建议的{advised}。比赛时请慢速起跑，或增加周数或天数。"
    ),
    "warning.preparation_hours": (
        "这项超马需要{advised}周、每周至少{hours}小时的训练，本计划只有{weeks}周。"
        "请增加轻松的徒步，或选择更晚的比赛。"
    ),
    "warning.days_few": (
        "这项比赛每周至少需要跑{advised}次，你只有{days}次。如果可以，请增加一天，短一些也行。"
    ),
    "warning.days_no_rest": "每周跑7天就没有休息日。感到疲劳或酸痛时请休息一天。",
    "warning.days_unused": (
        "为避免单次距离过短，有些周只用到你{days}天中的{runs}天。其余的日子请休息或步行。"
    ),
    "warning.fitness_assumed": (
        "由于不了解你的体能，训练按体感进行，时间仅为估计。"
        "提供近期比赛成绩或轻松跑配速即可获得配速。"
    ),
    "warning.result_old": "你{date}的比赛成绩已超过6个月，配速可能不准。请跑一次5公里来更新。",
    "warning.result_short": (
        "根据{distance}得出的预测对这么长的比赛往往偏快。请放慢起跑，或用半程马拉松检验。"
    ),
    "warning.injury": "你提到了伤病，因此前2周没有高强度训练。开始前请咨询医生，出现疼痛请停止。",
    "warning.volume_assumed": (
        "本计划假定你每周已经跑约{distance}。如果跑得更少或完全没跑，请注明后重新生成。"
    ),
    "warning.days_adjacent": (
        "你的{days}个训练日挨得太近，无法在长距离跑之外安排强度课，所以全部是轻松跑。"
        "请把其中一天移到距长距离跑至少2天。"
    ),
}

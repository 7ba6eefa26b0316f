"""The feelings that have a name, in English and Chinese."""

from dataclasses import dataclass

FEELINGS = {
    "happy": "开心",
    "excited": "兴奋",
    "calm": "平静",
    "proud": "自豪",
    "grateful": "感恩",
    "stressed": "压力大",
    "anxious": "焦虑",
    "sad": "难过",
    "angry": "生气",
    "tired": "疲惫",
    "lonely": "孤独",
}


@dataclass(frozen=True, slots=True)
class Feeling:
    valence: float  # From -1 to 1, rounded to two places.
    label: str  # A key of FEELINGS.

"""The timing tree that PowerPoint writes for a video with "Start: Automatically"."""

from typing import Any

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

_IMMEDIATELY, _ON_DEMAND = '<p:cond delay="0"/>', '<p:cond delay="indefinite"/>'
_SLIDE_TARGET = "<p:tgtEl><p:sldTgt/></p:tgtEl>"
_MAIN_SEQUENCE_ID = 2  # time nodes are numbered from 1 in document order, and the root is first


def create_video_timing(shape_id: int, duration: float) -> Any:
    """Create a `p:timing` element. The video starts with its slide, and a click on it toggles pause.

    Parameters
    ----------
    shape_id : int
        The id of the video's shape.
    duration : float
        The video's duration in seconds.
    """
    target = f'<p:tgtEl><p:spTgt spid="{shape_id}"/></p:tgtEl>'
    on_click = f'<p:cond evt="onClick" delay="0">{target}</p:cond>'
    on_begin = f'<p:cond evt="onBegin" delay="0"><p:tn val="{_MAIN_SEQUENCE_ID}"/></p:cond>'
    play = _format_media_call("playFrom(0.0)", 1, "afterEffect", round(duration * 1000), target)
    toggle_pause = _format_media_call("togglePause", 2, "clickEffect", 1, target)
    timing = parse_xml(f"""
        <p:timing {nsdecls("p")}><p:tnLst><p:par>
          <p:cTn id="" dur="indefinite" restart="never" nodeType="tmRoot"><p:childTnLst>
            <p:seq concurrent="1" nextAc="seek">
              <p:cTn id="" dur="indefinite" nodeType="mainSeq">
                <p:childTnLst>{_format_group(play, _ON_DEMAND + on_begin)}</p:childTnLst>
              </p:cTn>
              <p:prevCondLst><p:cond evt="onPrev" delay="0">{_SLIDE_TARGET}</p:cond></p:prevCondLst>
              <p:nextCondLst><p:cond evt="onNext" delay="0">{_SLIDE_TARGET}</p:cond></p:nextCondLst>
            </p:seq>
            <p:video><p:cMediaNode vol="80000">
              <p:cTn id="" fill="hold" display="0"><p:stCondLst>{_ON_DEMAND}</p:stCondLst></p:cTn>{target}
            </p:cMediaNode></p:video>
            <p:seq concurrent="1" nextAc="seek">
              <p:cTn id="" restart="whenNotActive" fill="hold" evtFilter="cancelBubble"
                     nodeType="interactiveSeq">
                <p:stCondLst>{on_click}</p:stCondLst>
                <p:endSync evt="end" delay="0"><p:rtn val="all"/></p:endSync>
                <p:childTnLst>{_format_group(toggle_pause)}</p:childTnLst>
              </p:cTn>
              <p:nextCondLst>{on_click}</p:nextCondLst>
            </p:seq>
          </p:childTnLst></p:cTn>
        </p:par></p:tnLst></p:timing>""")
    for node_id, node in enumerate(timing.iter(qn("p:cTn")), 1):
        node.set("id", str(node_id))
    return timing


def _format_media_call(command: str, preset_id: int, node_type: str, milliseconds: int, target: str) -> str:
    behavior = f'<p:cBhvr><p:cTn id="" dur="{milliseconds}" fill="hold"/>{target}</p:cBhvr>'
    preset = f'presetID="{preset_id}" presetClass="mediacall" presetSubtype="0" nodeType="{node_type}"'
    call = f'<p:cmd type="call" cmd="{command}">{behavior}</p:cmd>'
    return _format_group(_format_group(call, attributes=preset))


def _format_group(children: str, start_conditions: str = _IMMEDIATELY, attributes: str = "") -> str:
    return (
        f'<p:par><p:cTn id="" fill="hold" {attributes}><p:stCondLst>{start_conditions}</p:stCondLst>'
        f"<p:childTnLst>{children}</p:childTnLst></p:cTn></p:par>"
    )

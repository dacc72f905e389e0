"""Other trackers' statuses, types, priorities and resolutions, and the nearest of Flyswat's."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from tracker import limits
from tracker.fields.kinds import Choice
from tracker.importers.values.spelling import fold, meanings, squeeze

STATUSES = {
    "new": """new, unconfirmed, triage, needs triage, untriaged, backlog, icebox, unscheduled,
        inbox, draft, idea, proposed, submitted, nouveau, nouvelle, neu, nuevo, nueva, novo, nova,
        nuovo, nieuw, nowy, новая, новый, 新規, 新建, 신규""",
    "open": """open, opened, reopened, to do, confirmed, unstarted, not started, planned, ready,
        selected for development, ready for development, ready for dev, approved, blocked, on hold,
        waiting, pending, feedback, needinfo, needs work, deferred, incomplete, à faire, ouvert,
        ouverte, rouvert, rouverte, en attente, bloqué, offen, zu erledigen, aufgaben,
        erneut geöffnet, wiedereröffnet, por hacer, tareas por hacer, abierto, abierta, reabierto,
        reabierta, pendiente, a fazer, tarefas pendentes, itens pendentes, pendente, aberto, aberta,
        reaberto, da fare, da completare, aperto, aperta, te doen, nog doen, do zrobienia, otwarte,
        к выполнению, сделать, открыт, открыта, открыто, 未対応, オープン, 待办, 打开,
        해야 할 일""",
    "in_progress": """in progress, progress, started, assigned, doing, active, wip, working,
        ongoing, in development, development, in dev, on dev, implementing, en cours, in arbeit,
        in bearbeitung, wird ausgeführt, en curso, en progreso, en proceso, em andamento,
        em progresso, in corso, in uitvoering, in behandeling, actief, w toku, w trakcie, в работе,
        в процессе, cours, curso, andamento, 進行中, 进行中, 处理中, 正在进行, 진행 중""",
    "qa": """qa, on qa, review, test, testing, uat, verify, verification, validation, delivered,
        patch available, post, modified, staging, revue, revision, en recette, à tester, à valider,
        prüfung, überprüfung, wird überprüft, pruebas, revisão, teste, em análise, revisione,
        на проверке, тестирование, レビュー中, 审查中, 검토 중""",
    "closed": """closed, done, resolved, verified, fixed, complete, completed, finished, accepted,
        released, shipped, deployed, merged, canceled, cancelled, rejected, declined, duplicate,
        invalid, wontfix, won't do, will not fix, works for me, not planned, abandoned, archived,
        not doing, obsolete, terminé, terminée, terminé(e), fini, fait, fermé, fermée, résolu,
        résolue, annulé, rejeté, clos, fertig, erledigt, geschlossen, gelöst, abgeschlossen,
        abgebrochen, abgewiesen, hecho, listo, finalizado, finalizada, terminado, cerrado, cerrada,
        resuelto, resuelta, cancelado, cancelada, rechazada, concluído, concluída, concluídos,
        feito, fechado, fechada, resolvido, resolvida, fatto, completato, completata, chiuso,
        chiusa, risolto, gereed, klaar, gesloten, opgelost, gotowe, zamknięte, zamknięty,
        rozwiązany, готово, выполнено, закрыт, закрыта, решена, решен, отклонена, 完了, 終了, 解決,
        解決済み, クローズ, 却下, 完成, 已完成, 已关闭, 已解决, 완료""",
}
TYPES = {
    "bug": """bug, bugs, defect, incident, problem, error, fault, crash, regression, vulnerability,
        bogue, anomalie, fehler, defecto, errores, erro, defeito, errore, fout, błąd, ошибка, баг,
        バグ, 故障, 缺陷, 错误, 버그""",
    "task": """task, subtask, chore, support, question, test, documentation, spike, release, tâche,
        sous-tâche, assistance, aufgabe, unteraufgabe, tarea, subtarea, tarefa, subtarefa, attività,
        taak, zadanie, задача, подзадача, タスク, サブタスク, 任务, 子任务, 작업""",
    "feature": """feature, feature request, story, enhancement, improvement, epic, wish, idea,
        request, proposal, suggestion, initiative, récit, fonctionnalité, évolution, amélioration,
        épopée, funktion, verbesserung, historia, mejora, función, funcionalidad, épica, melhoria,
        funcionalidade, épico, storia, miglioramento, verhaal, verbetering, история, улучшение,
        эпик, ストーリー, エピック, 機能, 新機能, 改善, 故事, 功能, 改进, 스토리, 에픽""",
}
PRIORITIES = {
    "critical": """critical, blocker, highest, very high, urgent, immediate, showstopper, p0, s1,
        critique, bloquant, bloquante, la plus élevée, immédiat, kritisch, höchste, sehr hoch,
        dringend, sofort, crítica, crítico, urgente, bloqueante, más alta, la más alta, muy alta,
        inmediata, mais alta, altíssima, massima, hoogste, najwyższy, krytyczny, наивысший,
        критический, блокирующий, срочный, немедленный, 最高, 緊急, 今すぐ, 急いで, 紧急, 긴급""",
    "high": """high, major, important, p1, s2, 1, haut, haute, élevé, élevée, majeur, majeure, hoch,
        must have, alta, alto, mayor, hoog, wysoki, высокий, 高, 高め, 높음""",
    "medium": """medium, med, normal, moderate, p2, s3, 2, moyen, moyenne, normale, mittel, media,
        should have, medio, gemiddeld, normaal, średni, normalny, средний, нормальный, 中, 通常,
        普通, 보통""",
    "low": """low, lowest, minor, trivial, p3, p4, p5, s4, 3, 4, 5, could have, nice to have, bas,
        basse, faible, mineur, mineure, niedrig, niedrigste, gering, baja, bajo, menor, baixa,
        baixo, bassa, laag, laagste, niski, najniższy, низкий, 低, 最低, 低め, 낮음""",
}
RESOLUTIONS = {
    "done": """done, fixed, completed, complete, implemented, resolved fixed, delivered, released,
        shipped, corrigé, terminé, terminée, fait, behoben, fertig, erledigt, hecho, listo,
        solucionado, corregido, concluído, corrigido, feito, исправлен, исправлено, готово, 完了,
        修正済み, 完成, 已修复, 완료""",
    "duplicate": """duplicate, duplicated, doublon, dupliqué, duplikat, duplicado, duplicada,
        duplicato, дубликат, 重複, 重复, 중복""",
    "wontfix": """wontfix, won't fix, won't do, will not fix, not planned, not doing, declined,
        rejected, canceled, cancelled, abandoned, obsolete, out of scope, ne sera pas corrigé,
        ne sera pas fait, annulé, rejeté, wird nicht behoben, abgelehnt, abgewiesen, abgebrochen,
        no se corregirá, no se hará, cancelado, rechazada, não será corrigido,
        не будет исправлено, отклонена, 対応しない, 却下, 不修复""",
    "invalid": """invalid, not a bug, not a problem, not our bug, incomplete, cannot reproduce,
        can't reproduce, unable to reproduce, not reproducible, works for me, works as designed,
        by design, as designed, no change required, invalide, incomplet, non reproductible,
        ungültig, unvollständig, nicht reproduzierbar, inválido, incompleto, no reproducible,
        не воспроизводится, 再現不可, 无法重现""",
}
NEAREST = {
    "type": meanings(TYPES),
    "status": meanings(STATUSES),
    "priority": meanings(PRIORITIES),
    "resolution": meanings(RESOLUTIONS),
}
NEGATION = {"not", "non", "no", "nicht", "pas", "nao", "не", "be", "awaiting", "for"}
NO = {
    *("", "no", "n", "false", "f", "0", "none", "public", "non", "faux", "nein", "falsch", "nao"),
    *("falso", "nee", "nie", "nej", "ne", "нет", "ложь", "いいえ", "否", "아니오"),
}
YES = {"yes", "y", "true", "x", "1", "oui", "vrai", "ja", "wahr", "si", "sim", "да"}
TYPE_LABEL = re.compile(r"(?:(?:type|kind)\W+)?(.{1,30})", re.IGNORECASE)


@lru_cache(maxsize=1000)
def exact(field: Choice, given: str) -> str | None:
    squeezed = squeeze(given)
    return next((each for each in field.names if squeeze(each) == squeezed), None)


def nearest(field: str, given: str, hint: str | None = None, closed: bool = False) -> str | None:
    """`hint` is what the rest of the row implies, and `closed` whether it has a closing date."""
    found = _resolution(given) if field == "resolution" else look_up(field, given)
    if field == "status":
        # Jira's status category knows a team's own workflow better than a word list does.
        refines_hint = (found, hint) in (("qa", "in_progress"), ("new", "open"))
        return found if refines_hint else hint or found or ("closed" if closed else "open")
    return found or ("task" if field == "type" else None)


def resolution_in(original: Mapping[str, str]) -> str | None:
    """What an item's original values say of why it was closed. Only a whole name counts."""
    names = (original.get(name, "")[: limits.NAME_LENGTH] for name in ("resolution", "status"))
    return next(filter(None, map(_resolution, names)), None)


@lru_cache(maxsize=1000)
def _resolution(name: str) -> str | None:
    return NEAREST["resolution"].get(squeeze(name))


def yes_or_no(text: str) -> bool | None:
    word = squeeze(text[:50])
    return True if word in YES or text in ("✓", "✔") else False if word in NO else None


def type_from_labels(labels: Sequence[object]) -> str | None:
    """For trackers that have no types, where teams label an issue `bug` or `enhancement`."""
    names = (TYPE_LABEL.fullmatch(str(label)) for label in labels[: 2 * limits.LABELS_PER_ITEM])
    types = {NEAREST["type"].get(squeeze(name[1])) for name in names if name}
    return next((each for each in ("bug", "feature", "task") if each in types), None)


def _is_vague(word: str) -> bool:
    """In `High (2)` and `Review in progress`, the other word says more."""
    return word.isdigit() or word in ("progress", "cours", "curso", "andamento")


@lru_cache(maxsize=1000)
def look_up(field: str, given: str) -> str | None:
    """By the whole value, or else by its last known word: `Ready for QA`, `p1 - High`."""
    names, words = NEAREST.get(field, {}), fold(given[: limits.NAME_LENGTH]).split()
    if whole := names.get("".join(words)):
        return whole
    known = sorted((word for word in reversed(words) if word in names), key=_is_vague)
    found = names[known[0]] if known else None
    # "Not done" and "To be released" are not closed.
    return None if found == "closed" and NEGATION.intersection(words) else found

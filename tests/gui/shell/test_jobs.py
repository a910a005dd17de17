import threading

from PySide6.QtCore import Qt

from treemrf.core.progress import report
from treemrf_gui.shell.job_status import JobStatus


def until_cancelled():
    while True:
        report("Counting", 0.25)
        threading.Event().wait(0.001)


def test_work_runs_in_another_thread_and_its_result_arrives_in_this_one(jobs):
    seen = []
    jobs.submit("a", threading.get_ident, lambda worker: seen.extend([worker, threading.get_ident()]))
    jobs.wait()
    assert seen[0] != seen[1] == threading.get_ident()


def test_only_the_newest_request_of_a_key_is_delivered(jobs):
    gate, ran, delivered = threading.Event(), [], []
    jobs.submit("a", gate.wait, delivered.append)
    for number in range(5):
        jobs.submit("a", lambda number=number: ran.append(number) or number, delivered.append)
    gate.set()
    jobs.wait()
    assert ran == delivered == [4]


def test_a_slow_job_does_not_hold_up_another_key(qtbot, jobs):
    delivered = []
    jobs.submit("slow", until_cancelled, delivered.append)
    jobs.submit("quick", lambda: 7, delivered.append)
    qtbot.waitUntil(lambda: delivered == [7])
    assert jobs.busy("slow") and not jobs.busy("quick")


def test_an_error_goes_to_the_requests_own_handler_or_else_to_the_signal(jobs):
    own, general = [], []
    jobs.failed.connect(general.append)
    jobs.submit("a", lambda: 1 / 0, own.append, failed=own.append)
    jobs.submit("b", lambda: {}["x"], own.append)
    jobs.wait()
    assert [type(error) for error in own + general] == [ZeroDivisionError, KeyError]


def test_idle_comes_only_after_the_jobs_that_results_start(jobs):
    order = []
    jobs.submit("a", lambda: 1, lambda first: jobs.submit("a", lambda: first + 1, order.append))
    jobs.when_idle(lambda: order.append("idle"))
    jobs.wait()
    assert order == [2, "idle"]


def test_shutdown_stops_running_jobs_and_delivers_nothing(qapp, jobs):
    delivered, threads = [], threading.active_count()
    jobs.submit("a", until_cancelled, delivered.append, failed=delivered.append)
    jobs.shutdown()
    jobs.submit("b", lambda: 1, delivered.append)
    qapp.processEvents()
    assert (delivered, threading.active_count()) == ([], threads)


def test_the_status_bar_shows_progress_and_its_button_cancels(qtbot, jobs):
    status, delivered = JobStatus(jobs), []
    qtbot.addWidget(status)
    jobs.submit("a", until_cancelled, delivered.append, failed=delivered.append, title="Opening")
    qtbot.waitUntil(lambda: status.label.text() == "Opening · Counting")
    assert status.bar.value() / status.bar.maximum() == 0.25
    qtbot.mouseClick(status.cancel_button, Qt.LeftButton)
    jobs.wait()
    assert delivered == [] and status.isHidden()


def test_cancel_stops_the_job_that_is_named_and_not_one_that_has_just_begun(qtbot, jobs):
    status = JobStatus(jobs)
    qtbot.addWidget(status)
    jobs.submit("a", until_cancelled, print, title="Opening")
    qtbot.waitUntil(lambda: status.label.text().startswith("Opening"))
    jobs.submit("b", until_cancelled, print, title="Pricing")
    qtbot.mouseClick(status.cancel_button, Qt.LeftButton)
    assert (jobs.busy("a"), jobs.busy("b")) == (False, True) and status.label.text().startswith("Pricing")

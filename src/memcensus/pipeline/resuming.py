"""Taking up a run at any step, as when its task is cleared in Airflow after it has published."""

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.errors import InputError
from memcensus.plan import STEPS, Plan, with_pin
from memcensus.storage.home import Home


def note_done(name: str, config: Config, plan: Plan) -> None:
    # Publishing takes the warehouse and deletes its folder.
    if (built := warehouse.path_for(config, plan)).exists():
        built.with_name(f"{name}.done").touch()
        if name == "replay":
            built.with_name("late_build.done").unlink(missing_ok=True)


def steps_through(name: str, config: Config, plan: Plan) -> tuple[str, ...]:
    """The step, after those before it whose results are gone."""
    built, wanted = warehouse.path_for(config, plan), STEPS[1 : STEPS.index(name) + 1]
    # A plan without settings is not from `run_step`, so its caller may have built by other means.
    for at, step in enumerate(wanted if plan.settings is not None else ()):
        if not (built.exists() and built.with_name(f"{step}.done").exists()):
            return wanted[at:]
    return (name,)


def require_current(config: Config, plan: Plan) -> None:
    """Refuse a plan that would put back what a later run or command has replaced."""
    manifest = Archive(Home(config.home).archive).open(plan.system)
    loads = [load.load_id for load in manifest.active]
    if plan.load_id not in loads:
        cause = f"load {plan.load_id} was retracted"
    elif plan.is_partial and plan.load_id != loads[-1]:
        cause = f"more of the week of {plan.week} was archived"
    elif with_pin(manifest, plan).pins != manifest.pins:
        cause = f"the week of {plan.week} got another snapshot or as-of"
    else:
        return
    raise InputError(f"{cause} after this run began; start again from extract")

// The Jaco arm that spot.rl carries.

skillset manipulator {
    // HP is the folded home position. Away is anywhere but there and the ready pose.
    resource pose {
        state { HP Ready Away }
        initial HP
        transition { HP -> Away  Ready -> Away  Away -> HP  Away -> Ready }
    }
    // Held by whichever skill moves the joints.
    resource joints { state { Idle Busy }         initial Idle    transition all }
    resource torque { state { Nominal Excessive } initial Nominal transition all }

    event collision { guard joints == Busy       effect torque -> Excessive }
    event cleared   { guard torque == Excessive  effect torque -> Nominal }

    skill arm_to_ready {
        precondition { idle: joints == Idle  unloaded: torque == Nominal  elsewhere: pose != Ready }
        start { joints -> Busy  pose -> Away }
        invariant unloaded { guard torque == Nominal  effect { joints -> Idle  pose -> Away } }
        interrupt { interrupting true  effect { joints -> Idle  pose -> Away } }
        success deployed { effect { joints -> Idle  pose -> Ready } }
    }

    skill arm_joystick {
        precondition { idle: joints == Idle  unloaded: torque == Nominal  deployed: pose == Ready }
        start { joints -> Busy  pose -> Away }
        invariant unloaded { guard torque == Nominal  effect joints -> Idle }
        interrupt { interrupting false  effect joints -> Idle }
        success released { effect joints -> Idle }
    }

    // An ending that repeats `pose -> Away` says that the arm stays out on purpose.
    skill arm_fold {
        precondition { idle: joints == Idle  unloaded: torque == Nominal  unfolded: pose != HP }
        start { joints -> Busy  pose -> Away }
        invariant unloaded { guard torque == Nominal  effect { joints -> Idle  pose -> Away } }
        interrupt { interrupting true  effect { joints -> Idle  pose -> Away } }
        success folded { effect { joints -> Idle  pose -> HP } }
    }
}

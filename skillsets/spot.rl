// A quadruped that carries an arm (jaco.rl) from one trap to the next.
// After the experiment in "Predictive Runtime Verification of Skill-based Robotic Systems using Petri Nets".

type Waypoint
type Metres

skillset spot {
    data position: Waypoint period 200 ms

    resource motors  { state { Off On }         initial Off     transition all }
    resource posture { state { Down Up }        initial Down    transition all }
    resource lease   { state { Mission Tablet } initial Mission transition all }
    // Held by whichever skill moves the legs.
    resource legs    { state { Idle Busy }      initial Idle    transition all }

    // Without motor power, the robot sinks to the ground.
    event emergency_stop { guard motors == On      effect { motors -> Off  posture -> Down } }
    event tablet_takes   { guard lease == Mission  effect lease -> Tablet }
    event tablet_returns { guard lease == Tablet   effect lease -> Mission }

    skill power_on {
        precondition { off: motors == Off  leased: lease == Mission }
        invariant leased { guard lease == Mission }
        success powered { effect motors -> On }
        failure refused {}
    }

    skill stand {
        precondition { powered: motors == On  leased: lease == Mission  down: posture == Down  idle: legs == Idle }
        start legs -> Busy
        invariant in_control { guard motors == On and lease == Mission  effect legs -> Idle }
        interrupt { interrupting false  effect legs -> Idle }
        success standing { effect { posture -> Up  legs -> Idle } }
        failure slipped { effect legs -> Idle }
    }

    skill sit {
        precondition { leased: lease == Mission  up: posture == Up  idle: legs == Idle }
        start legs -> Busy
        invariant in_control { guard motors == On and lease == Mission  effect legs -> Idle }
        interrupt { interrupting false  effect legs -> Idle }
        success sitting { effect { posture -> Down  legs -> Idle } }
    }

    skill go_to_waypoint {
        input goal: Waypoint
        precondition { leased: lease == Mission  up: posture == Up  idle: legs == Idle }
        start legs -> Busy
        invariant up { guard posture == Up  effect legs -> Idle }
        invariant leased { guard lease == Mission  effect legs -> Idle }
        progress { period 1 sec  output left: Metres }
        interrupt { interrupting true  effect legs -> Idle }
        success arrived { effect legs -> Idle }
        failure blocked { effect legs -> Idle }
    }

    // The operator makes the final approach with the tablet.
    skill teleop {
        precondition { leased: lease == Mission  up: posture == Up  idle: legs == Idle }
        start { legs -> Busy  lease -> Tablet }
        invariant up { guard posture == Up  effect { legs -> Idle  lease -> Mission } }
        invariant on_tablet { guard lease == Tablet  effect legs -> Idle }
        interrupt { interrupting false  effect { legs -> Idle  lease -> Mission } }
        success in_place { effect { legs -> Idle  lease -> Mission } }
    }
}

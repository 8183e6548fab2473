// A survey drone that shares control with a safety pilot.

type Area

skillset drone {
    resource authority { state { Pilot Software }  initial Pilot  transition all }
    resource altitude  { state { Ground Air }      initial Ground transition all }
    resource gps       { state { Fix NoFix }       initial Fix    transition all }
    // Held by whichever skill flies the drone.
    resource autopilot { state { Free Used }       initial Free   transition all }
    resource battery {
        state { Good Low Critical }
        initial Good
        transition { Good -> Low  Low -> Critical  Low -> Good  Critical -> Good }
    }

    event hand_over   { guard authority == Pilot                      effect authority -> Software }
    event take_over   { guard authority == Software                   effect authority -> Pilot }
    event pilot_lands { guard authority == Pilot and altitude == Air  effect altitude -> Ground }
    event gps_lost    { guard gps == Fix                              effect gps -> NoFix }
    event gps_found   { guard gps == NoFix                            effect gps -> Fix }
    event drain       { guard battery == Good and altitude == Air     effect battery -> Low }
    event deplete     { guard battery == Low and altitude == Air      effect battery -> Critical }
    event swap        { guard battery != Good and altitude == Ground  effect battery -> Good }

    skill take_off {
        precondition {
            in_charge: authority == Software
            grounded: altitude == Ground
            free: autopilot == Free
            charged: battery == Good
        }
        start { autopilot -> Used  altitude -> Air }
        invariant in_charge { guard authority == Software  effect autopilot -> Free }
        invariant charged { guard battery != Critical  effect autopilot -> Free }
        interrupt { effect autopilot -> Free }
        success hovering { effect autopilot -> Free }
    }

    skill survey {
        input area: Area
        precondition {
            in_charge: authority == Software
            airborne: altitude == Air
            free: autopilot == Free
            charged: battery == Good
            located: gps == Fix
        }
        start autopilot -> Used
        invariant in_charge { guard authority == Software  effect autopilot -> Free }
        invariant charged { guard battery != Critical  effect autopilot -> Free }
        invariant located { guard gps == Fix  effect autopilot -> Free }
        interrupt { effect autopilot -> Free }
        success covered { effect autopilot -> Free }
        failure too_windy { effect autopilot -> Free }
    }

    // Landing needs neither a position nor charge.
    skill land {
        precondition { in_charge: authority == Software  airborne: altitude == Air  free: autopilot == Free }
        start autopilot -> Used
        invariant in_charge { guard authority == Software  effect autopilot -> Free }
        interrupt { effect autopilot -> Free }
        success touched_down { effect { autopilot -> Free  altitude -> Ground } }
        failure obstructed { effect autopilot -> Free }
    }
}

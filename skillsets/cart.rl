// One cart of a fleet. Load it once for each cart:
//
//     skillcheck check a=skillsets/cart.rl b=skillsets/cart.rl c=skillsets/cart.rl -p properties/fleet.props

skillset cart {
    resource place  { state { Store Corridor Line } initial Store  transition all }
    resource wheels { state { Parked Rolling }      initial Parked transition all }
    resource tray   { state { Empty Full }          initial Empty  transition all }
    resource bumper { state { Clear Pressed }       initial Clear  transition all }

    event bump    { guard wheels == Rolling  effect bumper -> Pressed }
    event release { guard bumper == Pressed  effect bumper -> Clear }

    skill load {
        precondition { at_store: place == Store  empty: tray == Empty }
        invariant at_store { guard place == Store }
        success loaded { effect tray -> Full }
    }

    skill unload {
        precondition { at_line: place == Line  full: tray == Full }
        invariant at_line { guard place == Line }
        success unloaded { effect tray -> Empty }
    }

    // A drive that is cut short leaves the cart in the corridor, from where it can drive on.
    skill drive_to_line {
        precondition { parked: wheels == Parked  clear: bumper == Clear  full: tray == Full  away: place != Line }
        start { wheels -> Rolling  place -> Corridor }
        invariant clear { guard bumper == Clear  effect { wheels -> Parked  place -> Corridor } }
        interrupt { effect { wheels -> Parked  place -> Corridor } }
        success arrived { effect { wheels -> Parked  place -> Line } }
    }

    skill drive_to_store {
        precondition { parked: wheels == Parked  clear: bumper == Clear  empty: tray == Empty  away: place != Store }
        start { wheels -> Rolling  place -> Corridor }
        invariant clear { guard bumper == Clear  effect { wheels -> Parked  place -> Corridor } }
        interrupt { effect { wheels -> Parked  place -> Corridor } }
        success arrived { effect { wheels -> Parked  place -> Store } }
    }
}

// One robot before one move, as the runtime checker sees it. The event recogniser reports what is ahead, and the
// monitor says whether starting `drive` would violate a property of watch.props.

skillset robot {
    resource ground  { state { Free Obstacle }        initial Free  transition all }
    resource traffic { state { Clear Taken Oncoming } initial Clear transition all }
    resource rules   { state { Kept Broken }          initial Kept  transition all }
    resource wheels  { state { Still Turning }        initial Still transition all }

    event ground_free    { guard wheels == Still  effect ground -> Free }
    event obstacle_ahead { guard wheels == Still  effect ground -> Obstacle }
    event way_clear      { guard wheels == Still  effect traffic -> Clear }
    event cell_taken     { guard wheels == Still  effect traffic -> Taken }
    event robot_oncoming { guard wheels == Still  effect traffic -> Oncoming }
    event cell_allowed   { guard wheels == Still  effect rules -> Kept }
    event cell_forbidden { guard wheels == Still  effect rules -> Broken }

    skill drive {
        start wheels -> Turning
        interrupt { effect wheels -> Still }
        success arrived { effect wheels -> Still }
    }
}

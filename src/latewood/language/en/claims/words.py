"""The English words that the rules for claims know."""

from latewood.language.rules import either, meanings

KIN = meanings("""
    mother: stepmum stepmom stepmother mother mum mom mummy mommy mama mam; father: stepdad stepfather father dad daddy
    papa; sister: sister sis; brother: brother bro; son: son; daughter: daughter; child: child kid baby toddler youngest
    eldest oldest stepson stepdaughter; grandmother: grandmother grandma granny gran nan nana; grandfather: grandfather
    grandpa grandad granddad; grandchild: grandchild grandson granddaughter; aunt: aunt auntie; uncle: uncle; cousin:
    cousin; niece: niece; nephew: nephew; friend: friend buddy mate pal bestie; colleague: colleague coworker co-worker
    teammate business_partner; roommate: roomie roommate flatmate housemate; neighbour: neighbour neighbor; boss: boss
    manager supervisor; partner: partner wife husband girlfriend boyfriend spouse fiancé fiancée fiance fiancee hubby gf
    bf
""")
KIN_KIND = either("""
    older elder younger little big baby twin oldest eldest youngest best closest close dearest teenage adult good old
    new dear childhood
""")
KIN_WORD = either(" ".join(word.replace(" ", "_") for word in KIN))
RELATIVE = rf"(?:(?:{KIN_KIND}|\d+[- ]year[- ]old) ){{0,2}}{KIN_WORD}"
ANIMAL = either("""
    cat kitten kitty dog puppy pup rabbit bunny hamster guinea_pig parrot budgie cockatiel bird turtle tortoise snake
    lizard gecko bearded_dragon goldfish horse pony ferret rat chicken hedgehog chinchilla retriever labrador lab_mix
    beagle poodle corgi husky terrier spaniel bulldog pug dachshund collie shepherd greyhound chihuahua tabby shiba
    pomeranian doberman malinois aussie shih_tzu frenchie lurcher staffie samoyed ragdoll siamese cockatoo axolotl
    betta iguana macaw parakeet goat hen lab(?=_(?:named|called))
    goldendoodle labradoodle cockapoo pit_bull maine_coon dane rottweiler schnauzer whippet dalmatian mutt gerbil canary
""")
COUNT = r"(?:one|two|three|four|five|six|seven|\d)"
CATEGORIES = meanings("""
    food: food foods dish meal cuisine; colour: colour color; film: film movie films movies; book: book books novel;
    author: author writer; show: show tv_show series; drink: drink beverage; music: music music_genre; band: band;
    singer: singer; game: game video_game board_game; team: team football_team; place: place spot;
    gluten-free: gluten_free; dairy-free: dairy_free; low-carb: low_carb; keto: ketogenic
""")
JOB = either(r"""
    accountant actor actress actuary administrator advis[eo]r agent analyst architect artist assistant associate
    attorney auditor author baker banker barber barista barrister bartender bookkeeper broker builder butcher
    caregiver carer carpenter cashier ceo cfo chef cleaner clerk coach consultant contractor cook coordinator
    copywriter counsell?or cto curator designer detective dev developer dietitian director doctor driver editor
    educator electrician engineer entrepreneur executive farmer firefighter founder co-?founder freelancer gp guard
    guide hairdresser homemaker illustrator inspector instructor intern interpreter janitor journalist judge lawyer
    lead lecturer librarian lifeguard manager marketer mechanic midwife musician nanny nurse officer operator owner
    paralegal paramedic photographer physician physio pilot planner plumber postdoc postman producer professor
    programmer realtor recruiter rep reporter representative researcher salesman salesperson secretary soldier
    solicitor supervisor surgeon surveyor tailor teacher trader trainer translator tutor vet veterinarian waiter
    waitress welder worker writer attendant filmmaker animator principal student undergrad \w+ologist \w*therapist
    \w+[ti]ician scientist dentist pharmacist chemist physicist economist florist psychiatrist receptionist specialist
    stylist strategist hygienist nutritionist optometrist machinist pianist violinist novelist anaesthetist
    stay-at-home_(?:mum|mom|dad|parent) roofer painter barman postie dispatcher sommelier tester
    server bricklayer plasterer joiner trucker courier nurse_practitioner rn pm swe sysadmin admin cop medic
    underwriter appraiser adjuster buyer handyman gardener housekeeper butler doula priest pastor headteacher marine
    aide tech scrum_master youtuber streamer dj caterer brewer chaplain seamstress fisherman logger miner
    archivist controller conductor chiropractor locksmith landscaper decorator apprentice ranger jewell?er groomer
    radiographer handler
""")
# "A terrible cook" and "a keen photographer" are not jobs.
AMATEUR = either("""
    bad terrible awful good great decent poor slow fast nervous keen avid amateur aspiring former big huge hard
    (?<!care_)home(?!_(?:health|care|inspector))
    hobby casual beginner wannabe future bit of proud new_car careful better lousy volunteer passionate ex
    (?:pet|dog|cat)(?!_(?:groomer|trainer))
""")
DIET = either("""
    vegan vegetarian veggie pescatarian pescetarian flexitarian plant[-_]based carnivore
""")
# These can be kept beside a diet and beside each other.
REGIMEN = either("""
    keto paleo (?:gluten|dairy|sugar|lactose|nut)[-_]free low[-_](?:carb|sodium|fat|fodmap) halal kosher mediterranean
    ketogenic intermittent_fasting whole30
""")
ILLNESS = either(r"""
    diabetes asthma adhd ocd ptsd ibs pcos autism dyslexia epilepsy arthritis migraines? insomnia eczema psoriasis
    anxiety depression hypertension cancer an[ae]+mia gout endometriosis \w+thyroidism sleep_apno?ea hay_?fever
    tinnitus dementia (?:high|low)_(?:blood_pressure|cholesterol) (?:back|knee|neck|chronic)_pain
    bad_(?:back|knees?|hip) acid_reflux lupus [\w']+_(?:disease|disorder|syndrome) (?:heart|thyroid)_condition
    alzheimer's parkinson's crohn's panic_attacks scoliosis fibromyalgia sciatica vertigo osteoporosis copd gerd
    pre-?diabetes rosacea glaucoma \w+itis plantar_fasciitis long_covid herniated_disc
""")
AILING = either("""
    diabetic pre-?diabetic asthmatic dyslexic autistic epileptic an[ae]+mic pregnant colou?r[-_]?blind deaf bipolar
    co?eliac (?:lactose|gluten)[-_]intolerant hard_of_hearing
""")
TRAIT = either("""
    introvert(?:ed)? extr[ao]vert(?:ed)? perfectionist night_owl early_(?:bird|riser) morning_person shy outgoing
    optimist pessimist workaholic homebody overthinker procrastinator people[-_](?:person|pleaser) left[-_]handed
    stubborn competitive impatient easy-?going ambitious organi[sz]ed detail-oriented visual_learner minimalist foodie
    bookworm (?:quiet|private|patient|creative|curious|anxious|social|calm|practical|sensitive|cat|dog)_person
    [ie][ns][tf][jp] muslim christian catholic jewish buddhist hindu atheist
""")
LANGUAGE = either("""
    english spanish french german italian portuguese dutch swedish norwegian danish finnish polish czech russian
    ukrainian greek turkish arabic hebrew persian farsi hindi urdu bengali tamil punjabi chinese mandarin cantonese
    japanese korean vietnamese thai indonesian tagalog swahili welsh irish catalan hungarian romanian
""")
NATIONALITY = either(f"""
    {LANGUAGE} american british scottish canadian australian mexican brazilian indian nigerian kenyan swiss austrian
    belgian colombian argentinian filipino pakistani egyptian iranian south_african
""")
PASTIME = either("""
    yoga pilates karate judo taekwondo boxing kickboxing crossfit ballet pottery ceramics photography woodworking chess
    tennis golf football soccer basketball baseball volleyball badminton squash rugby cricket hockey pickleball padel
    guitar piano violin cello drums bass flute saxophone trumpet ukulele clarinet (?:video|board)_games table_tennis
    running jogging swimming hiking cycling climbing bouldering rock_climbing surfing skiing fishing camping dancing
    knitting crochet painting drawing baking gardening meditation calligraphy salsa birdwatching sailing rowing poker
    sewing crosswords sudoku (?:jigsaw_)?puzzles quilting crocheting embroidery snowboarding skating kayaking archery
    fencing netball softball lacrosse weightlifting powerlifting jiu[-_]jitsu bjj muay_thai tai_chi zumba
    banjo viola harp d&d dnd bridge darts snooker frisbee disc_golf mountain_biking trail_running scuba_diving improv
    triathlons
""")
_BRANDS = """
    macbook iphone ipad kindle ps[45] xbox playstation nintendo_switch tesla toyota honda ford subaru bmw audi volvo
    mazda nissan kia hyundai vw volkswagen jeep prius chevy mercedes skoda lexus corolla civic camry thinkpad steam_deck
    peloton roomba instant_pot kitchenaid garmin fitbit apple_watch chromebook vespa nikon samsung dell lenovo canon
    sony fujifilm yamaha fender gibson dyson ducati harley rav4 mini_cooper raspberry_pi airpods gopro renault
    peugeot fiat
"""
BRAND = either(_BRANDS)
POSSESSION = either(f"""
    {_BRANDS} sailboat canoe caravan rv suv pickup minivan grill smoker slow_cooker oven mixer blender desktop console
    turntable record_player headphones smartwatch greenhouse allotment tent skateboard hot_tub bungalow townhouse
    car bike bicycle e-bike motorbike motorcycle scooter van truck boat kayak house flat apartment condo cabin laptop
    macbook(?:_pro|_air)? phone computer pc tablet camera drone guitar piano violin telescope tv
    treadmill air_fryer (?:espresso|coffee|sewing)_machine watch pixel
    keyboard printer monitor campervan
""")
OCCASION = either("""
    appointment interview exam test meeting flight wedding presentation deadline surgery operation concert party race
    marathon trip check-?up date recital match game audition conference class lesson reservation defen[cs]e viva
    graduation holiday vacation show gig scan workshop competition tournament review thesis essay assignment call demo
    pitch talk speech funeral reunion anniversary dinner session physio procedure inspection viewing dentist doctor
    retreat lease festival hearing report paper cruise shower exams midterms \\w+oscopy 5k 10k triathlon ultrasound mri
    visit finals midterm
""")
MANNER = either("""
    short(?:er)? brief concise detailed long(?:er)? direct blunt simple formal casual informal step-by-step
    bullet[-_]points? plain_(?:english|language|text) metric(?:_units)? emojis? to_the_point
    british_(?:english|spelling) jargon
""")

ADVERB = either("""
    really just also actually currently now still absolutely totally finally recently already definitely honestly truly
    genuinely personally always usually often generally mostly mainly originally officially basically simply probably
    quite so very legit literally lately sadly unfortunately apparently technically primarily largely pretty super kinda
    kind_of sort_of both all even particularly especially seriously severely highly deathly extremely mildly slightly
    strictly fully completely happily newly typically normally regularly much strongly successfully eventually someday
    secretly lowkey only
""")
OPENER = either("""
    btw by_the_way fyi oh ok okay well so+ and but also plus anyway actually honestly yeah yes yep no nope
    (?:hi|hey|hello)(?:_there)? um+ ugh+ lol haha wow sure thanks sorry now then just_so_you_know for_context
    for_the_record to_be_honest tbh personally
    (?:please_)?(?:remember|note|keep_in_mind|bear_in_mind|do_not_forget)(?:_that)? you_should_know(?:_that)? guess_what
    (?:good|big|sad|bad)_news fun_fact update these_days nowadays lately recently currently sadly unfortunately luckily
    finally because since as(?!_an?_) though although turns_out it_turns_out(?:_that)?
    (?:i_)?(?:just_)?found_out(?:_that)? heads_up i_(?:forgot_to|should)_mention(?:_that)?
    i_(?:think|guess|must_say|have_to_say|admit|realised|realized)(?:_that)? apparently besides of_course
    did_i_(?:mention|tell_you)(?:_that)? you_know at_the_moment right_now please (?:on|at)_(?:the_)?weekends every_\\w+
    most_\\w+s from_now_on in_future going_forward someday one_day eventually good_(?:morning|afternoon|evening)
    quick_(?:question|one|note) for_(?:reference|background|what_it's_worth) ps ngl fwiw just_(?:fyi|a_heads_up)
    given(?:_that)? considering(?:_that)? seeing_as now_that hiya alright long_term ooh omg man damn yo
""")
# A value stops at these.
TAIL = either("""
    now too though tho but because since so as when whenever while if unless until which who that where after before
    these_days nowadays any_?more again lately recently currently at_the_moment right_now at_all a_lot a_bit very_much
    eventually \\d+_(?:years|months)$ originally mostly mainly basically technically officially
    I_(?:never|barely|rarely|want|need|love) (?:a_while|ages|years|months)_ago any_day so_much to_death to_bits
    more_than most the_most btw by_the_way lol haha anyway actually honestly already yet either instead myself
    especially every each daily twice once all_the_time all_my_life in_my_(?:free|spare)_time
    (?:on|at)_(?:the_)?weekends? in_general
    for_(?:\\w+_){0,3}(?:years?|months?|weeks?|decades?|ages|while|now|fun|work|living|good) with_a_passion
    and_(?:it|that|they|then) on_\\w+days most_\\w+s full[-_]time part[-_]time remotely regularly sometimes someday
    one_day soon my_(?:whole|entire)_life due_to better(?!_at) more$ fluently hands_down by_far tbh fyi unfortunately
    sadly here$ please ever nonstop at_night apparently evidently obviously supposedly frankly luckily thankfully
    annoyingly weirdly$ literally$ seriously$ really$ lmao omg ngl imo ugh (?:it_)?turns_out it_seems
    I_(?:think|guess|reckon|swear) you_know for_(?:sure|real) of_course to_be_(?:honest|fair) remind_me
""")
LINK = either("at in on for with to from of by near and or about during over than like")
# A value that starts with one of these, or holds one of the next, means nothing out of context.
VAGUE = frozenset(
    """
    how what when where why who whether the_way my our his her their all any some every everything anything nothing
    something one ones both either each such more most less much many lots other others another not no so too very to
    and or of for with in on at about as by if is are am be do did have has well same stuff things thing idea ideas
    sure there here now today up out back off just really also like people myself
    often would wouldnt will can could get got find feel think
""".split()
)
POINTING = frozenset(
    "it its it's this that that's these those them they you your yours u ur him he she i we us".split()
)
NOT_NAMES = frozenset(
    """
    i a an the my our his her their your this that it there here he she they we you who what and but or so not no is
    was has had will would can could does did just really very still also always never too said says and of in on at to
    for with from by about back later when if all some everyone everything nobody nothing someone something people
    monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday christmas god ok okay thanks yes
    fear hope denial peace pain chaos luxury poverty constant town bed night home work school college university uni
    class step plan page section chapter phase stage version part level question line next another new_one production
    python java javascript typescript rust react vue angular linux windows mac android ios postgres postgresql mysql
    docker kubernetes aws azure excel vim git github slack notion tears life time one nature music art family love
    crazy sorry fine good great happy glad tired sad busy sick ready done sure hard weird long short nights weekends
    last team group scratch myself free fun money hours days early late him them me dinner lunch mornings times
""".split()
)

# After one of these, the rest of the sentence is not the speaker's own claim.
UNREAL = either("""
    if unless whether suppose supposing imagine pretend assuming assume hypothetically ^maybe ^perhaps said says
    told_(?:me|him|her|them|us) thinks claimed asked dream(?:t|ed)(?!_of) dream_that hoping(?!_to) in_case not_true
    (?:is|'s)_not_(?:like|that) lied for_example e\\.g when_i_was as_a_(?:kid|child) back_then once_i years_ago_when
    (?:until|maybe|perhaps)_(?:I|we|my|s?he|they)
    (?:reads|writes|wrote)(?=$|,|_(?:that|I|we|my|s?he|they|to_say)\\b)
    in_(?:the|my|this)_(?:game|story|novel|dream)(?!_(?:industry|job))
""")
# As verbs these do the same. As nouns and names they do nothing: "a claims analyst", "my daughter Hope".
UNREAL_VERB = either("claims? wish hope(?!_to) doubt thought say saying")
# These put only their own clause in doubt.
UNSURE = either("maybe perhaps until")
# After one of these, the rest of the message is someone else's words or an invention.
WORKPLACE = either("""
    hospital clinic school university bank start-?up company firm agency restaurant caf[eé] bakery bar shop store office
    practice salon garage farm plant call_cent(?:er|re) care_home nursery daycare brewery pub coffee_shop dealership
    newspaper publisher consultancy airline college library museum factory warehouse non-?profit charity hotel lab
    studio pharmacy supermarket bookstore gym council government
""")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,3}(?:ary|ber)|ch|il|e|y|ust|t)?"
FIELD = either("""
    finance marketing sales tech (?-i:IT) hr healthcare education retail construction insurance banking advertising
    pharma government fashion journalism manufacturing product_management data_science software recruitment social_work
    childcare law publishing hospitality logistics real_estate consulting accounting cybersecurity
    customer_(?:service|support)
""")
VICE = either("""
    meat red_meat pork beef dairy gluten sugar caffeine coffee alcohol smoking drinking vaping soda carbs nuts eggs
    lactose wheat soy shellfish seafood fish peanuts milk cheese spicy_food onions garlic booze
""")
DRINK = either("""
    tea coffee rooibos matcha decaf espresso lattes? chai kombucha milk cocoa wine beer cider chamomile oolong mate
""")
MEDICINE = either(r"""
    insulin metformin warfarin lithium adderall antidepressants blood_thinners \w*statins? sertraline levothyroxine
    \w+pril \w+olol \w+oxetine \w+prazole (?:\w+_){0,2}(?:medication|meds)
""")
BE = r"(?:am|have been|became|have become)"
LIKE = r"(?:like|love|enjoy|adore)"
